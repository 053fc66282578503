"""A data set from plain folders: `DIR/surface/*`, or `DIR/surface/tyre/*`."""

from pathlib import Path

from workers.acoustics.classifier.labels import Labels, Stretch, drive_example
from workers.contract import InputFile, refuse_empty
from workers.formats.audio import open_recording
from workers.formats.audio_kinds import audio_kind
from workers.learning.dataset import MAX_EXAMPLES, Dataset, Example, Manifest
from workers.refusals import CannotRead

# A file that is named as sound but is none is refused, and not passed by.
SOUND_SUFFIXES = (".wav", ".flac", ".ogg", ".mp3", ".m4a", ".aac", ".aif", ".aiff", ".uff")


def read_folders(folder: Path) -> Dataset:
    """Each recording is one drive, wholly on its folder's surface."""
    paths = _recordings(folder)
    if not 0 < len(paths) <= MAX_EXAMPLES:
        raise CannotRead(
            "bad_dataset",
            f"{folder.name} has no manifest.json, and {len(paths):,} recordings in its folders. "
            f"Give it one folder of recordings for each surface, {MAX_EXAMPLES:,} at most.",
        )
    examples = _without_copies([_example(folder, path) for path in paths])
    return Dataset(folder, Manifest(method="drive", name=folder.resolve().name, examples=examples))


def _recordings(folder: Path) -> list[Path]:
    """Notes, tracks and a file manager's hidden files are passed by."""
    found = (
        path.relative_to(folder)
        for surface in folder.iterdir()
        for path in surface.rglob("*")
        if path.is_file()
        and (path.suffix.lower() in SOUND_SUFFIXES or audio_kind(InputFile.at(path)))
    )
    return sorted(
        path for path in found if not any(part.startswith((".", "__MACOSX")) for part in path.parts)
    )


def _example(folder: Path, path: Path) -> Example:
    name = path.as_posix()
    file = InputFile(folder / path, name)
    refuse_empty([file])
    stretch = Stretch(start_s=0, end_s=open_recording(file).duration_s, surface=path.parts[0])
    labels = Labels(stretches=[stretch], tyre=path.parts[1] if len(path.parts) > 2 else "")
    return drive_example(name, name, name, [file.sha256()], labels)


def _without_copies(examples: list[Example]) -> list[Example]:
    firsts: dict[str, Example] = {}
    for example in examples:
        first = firsts.setdefault(example.sources[0], example)
        if first.name.split("/")[0] != example.name.split("/")[0]:
            raise CannotRead(
                "bad_dataset",
                f"{first.name} and {example.name} are the same recording under two surfaces. "
                "Remove the wrong one.",
            )
    return list(firsts.values())
