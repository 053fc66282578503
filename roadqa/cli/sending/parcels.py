"""Which files go together. A parcel is one submission's files, the main one first."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from workers.formats import recordings
from workers.formats.photo_names import PHOTO_SUFFIXES
from workers.formats.shapefile_parts import COMPANIONS, LEFTOVERS

Parcel = list[Path]

LITTER = ("thumbs.db", "desktop.ini")


def parcels_of(given: Iterable[Path]) -> list[Parcel]:
    """A .shp takes its companions along, whether or not they are named, and a log its track."""
    paths = list(dict.fromkeys(path for each in given for path in files_at(each)))
    shapes = {path: _beside(path, COMPANIONS) for path in paths if path.suffix.lower() == ".shp"}
    taken = {part for shape in shapes for part in _beside(shape, COMPANIONS + LEFTOVERS)}
    shapes |= (tracks := _with_recordings(paths))
    taken |= {part for parts in tracks.values() for part in parts}
    return [[path, *shapes.get(path, ())] for path in paths if path not in taken]


def _with_recordings(paths: list[Path]) -> dict[Path, Parcel]:
    """A track goes with the recording of its name. Any other goes with those that have none."""
    kinds = {path: _kind_of(path) for path in paths}
    mains = [path for path in paths if kinds[path] in ("log", "sound")]
    own = {main: [path for path in paths if _belongs(path, kinds[path], main)] for main in mains}
    owned = {part for parts in own.values() for part in parts}
    spare = [path for path in paths if path not in owned and _is_track(path, kinds[path])]
    return {
        main: parts or [path for path in spare if path.parent == main.parent]
        for main, parts in own.items()
        if main not in owned
    }


def _kind_of(path: Path) -> str:
    if path.suffix.lower() in recordings.SOUND_SUFFIXES:
        return "sound"
    if path.stem == recordings.PHONE_FILES[0]:
        return "log"
    if path.suffix.lower() not in recordings.TEXT_SUFFIXES:
        return ""
    try:
        with path.open(encoding="latin-1") as stream:
            head = stream.read(recordings.HEAD_BYTES)
    except OSError:
        # Sending it will say why.
        return ""
    return next(
        (kind for kind, sign in recordings.SIGNS.items() if re.search(sign, head, re.I)), ""
    )


def _belongs(path: Path, kind: str, main: Path) -> bool:
    if path.parent != main.parent or path == main:
        return False
    if main.stem == recordings.PHONE_FILES[0]:
        return path.stem in recordings.PHONE_FILES
    return kind in ("track", "fixes") and path.stem.lower() == main.stem.lower()


def _is_track(path: Path, kind: str) -> bool:
    is_named_so = re.search(recordings.TRACK_NAME, path.stem, re.I) is not None
    return kind == "track" or (kind == "fixes" and is_named_so)


def sets_of(given: Iterable[Path]) -> list[Parcel]:
    """Files that are named are one set, and so are the photos in each folder."""
    sets: dict[Path | None, Parcel] = {}
    for each in dict.fromkeys(given):
        for path in filter(is_photo_name, files_at(each)) if each.is_dir() else [each]:
            sets.setdefault(path.parent if each.is_dir() else None, []).append(path)
    return list(sets.values())


def is_photo_name(path: Path) -> bool:
    return path.suffix.lower() in PHOTO_SUFFIXES


def files_at(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for found in sorted(path.rglob("*")):
        is_hidden = any(part.startswith((".", "~$")) for part in found.relative_to(path).parts)
        if found.is_file() and not is_hidden and found.name.lower() not in LITTER:
            yield found


def _beside(shape: Path, suffixes: tuple[str, ...]) -> list[Path]:
    names = {shape.stem.lower() + suffix for suffix in suffixes}
    return sorted(path for path in shape.parent.glob("*") if path.name.lower() in names)
