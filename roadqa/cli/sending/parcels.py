"""Which files go together. A parcel is one submission's files, the main one first."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from workers.formats.photo_names import PHOTO_SUFFIXES
from workers.formats.shapefile_parts import COMPANIONS, LEFTOVERS

Parcel = list[Path]

LITTER = ("thumbs.db", "desktop.ini")


def parcels_of(given: Iterable[Path]) -> list[Parcel]:
    """A .shp takes its companions along, whether or not they are named."""
    paths = list(dict.fromkeys(path for each in given for path in _files_at(each)))
    shapes = {path: _beside(path, COMPANIONS) for path in paths if path.suffix.lower() == ".shp"}
    taken = {part for shape in shapes for part in _beside(shape, COMPANIONS + LEFTOVERS)}
    return [[path, *shapes.get(path, ())] for path in paths if path not in taken]


def sets_of(given: Iterable[Path]) -> list[Parcel]:
    """Files that are named are one set, and so are the photos in each folder."""
    sets: dict[Path | None, Parcel] = {}
    for each in dict.fromkeys(given):
        for path in filter(is_photo_name, _files_at(each)) if each.is_dir() else [each]:
            sets.setdefault(path.parent if each.is_dir() else None, []).append(path)
    return list(sets.values())


def is_photo_name(path: Path) -> bool:
    return path.suffix.lower() in PHOTO_SUFFIXES


def _files_at(path: Path) -> Iterator[Path]:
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
