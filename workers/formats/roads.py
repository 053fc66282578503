"""Every alignment in a set of centreline files, whatever their format."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import ZipInfo

from workers.contract import InputFile, Progress, ignore_progress, refuse_empty
from workers.formats import road_limits as limits
from workers.formats.faults import damaged
from workers.formats.geojson import read_geojson
from workers.formats.gis import COMPANIONS, read_geopackage, read_shapefile
from workers.formats.gpx import read_gpx
from workers.formats.kml import read_kml
from workers.formats.landxml import read_landxml
from workers.formats.road_kinds import ZIPPED_SUFFIXES, RoadKind, kind_of
from workers.formats.road_lines import Candidate
from workers.formats.zips import ZipLimits, member_names, open_zip
from workers.geometry.alignment import Alignment
from workers.refusals import CannotRead

ZIP_LIMITS = ZipLimits(1000, 1000, "Export only the roads that you need.")


def read_candidates(
    files: Sequence[InputFile], progress: Progress = ignore_progress
) -> list[Candidate]:
    """At least one, each with a name of its own."""
    refuse_empty(files)
    found = _read_each(files, progress)
    if not found:
        raise CannotRead(
            "no_lines",
            f"{files[0].name} holds no alignment, line, track or route; points, areas and "
            "surfaces are not centrelines. Export it again with the road's centreline in it.",
        )
    limits.check_limit(files[0].name, len(found), limits.MOST_LINES, "lines")
    return _uniquely_named(found)


def _read_each(files: Sequence[InputFile], progress: Progress) -> list[Candidate]:
    kinds = [(file, kind) for file in files if (kind := kind_of(file))]
    if not kinds:
        raise _not_a_centreline(files[0])
    return [found for file, kind in kinds for found in _read(file, kind, files, progress)]


def _read(
    file: InputFile, kind: RoadKind, files: Sequence[InputFile], progress: Progress
) -> list[Candidate]:
    limits.check_size(file.name, file.path.stat().st_size)
    return {
        RoadKind.LANDXML: lambda: read_landxml(file, progress),
        RoadKind.GEOJSON: lambda: read_geojson(file),
        RoadKind.KML: lambda: read_kml(file),
        RoadKind.GPX: lambda: read_gpx(file),
        RoadKind.SHAPEFILE: lambda: read_shapefile(file, files),
        RoadKind.GEOPACKAGE: lambda: read_geopackage(file),
        RoadKind.ZIP: lambda: _read_zip(file, progress),
    }[kind]()


def _not_a_centreline(file: InputFile) -> CannotRead:
    if file.suffix in COMPANIONS:
        return CannotRead(
            "missing_shp",
            f"{file.name} is only a part of a Shapefile. Send the .shp file with it, or a zip of "
            "all the parts.",
        )
    if file.suffix == ".zip" and member_names(file.path) is None:
        return damaged(file, "it does not open as a zip")
    return CannotRead(
        "not_a_centreline",
        f"{file.name} is not LandXML, GeoJSON, KML, GPX, a Shapefile or a GeoPackage, or its "
        "start is damaged. Export the centreline in one of those formats.",
    )


def _read_zip(file: InputFile, progress: Progress) -> list[Candidate]:
    with TemporaryDirectory() as folder:
        members = [each for each in _unzipped(file, Path(folder)) if kind_of(each) != RoadKind.ZIP]
        return _read_each(members, progress) if members else []


def _unzipped(file: InputFile, folder: Path) -> list[InputFile]:
    """Members are stored by number, so their names never become paths."""
    with open_zip(file, ZIP_LIMITS, is_wanted=_is_wanted) as opened:
        for number, member in enumerate(opened.members):
            opened.unpack(member, folder / str(number))
    return [InputFile(folder / str(n), each.filename) for n, each in enumerate(opened.members)]


def _is_wanted(member: ZipInfo) -> bool:
    path = PurePosixPath(member.filename)
    return path.suffix.lower() in {*ZIPPED_SUFFIXES, *COMPANIONS} and not path.name.startswith("._")


def _uniquely_named(candidates: list[Candidate]) -> list[Candidate]:
    given = {candidate.name for candidate in candidates}
    seen: Counter[str] = Counter()
    unique = []
    for candidate in candidates:
        name = candidate.name
        seen[name] += 1
        while seen[candidate.name] > 1 and name in given:
            name = f"{candidate.name} ({seen[candidate.name]})"
            seen[candidate.name] += name in given
        unique.append(Candidate(name, partial(_renamed, candidate, name)))
    return unique


def _renamed(candidate: Candidate, name: str) -> Alignment:
    return replace(candidate.build(), name=name)
