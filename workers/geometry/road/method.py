"""The `road` method: one alignment's length and setting-out table, or a list of them all."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from workers.contract import InputFile, Outcome, Progress, Row, ignore_progress, stage
from workers.formats.json_output import json_of
from workers.formats.road_lines import Candidate, tidy_name
from workers.formats.roads import read_candidates
from workers.geometry.alignment import Alignment
from workers.geometry.road.setting_out import grid_note, setting_out
from workers.geometry.road.spec import RoadSettings
from workers.refusals import NeedsAnswer, Refusal

NAMES_IN_A_MESSAGE = 12


def analyse(files: Sequence[InputFile], settings: RoadSettings, progress: Progress) -> Outcome:
    alignment = chosen(read_candidates(files, progress), settings.name, files[0]).build()
    if settings.crs or not alignment.has_length:
        alignment = _placed(alignment, settings.crs)
    stationing = alignment.stationing
    inferred = {"name": alignment.name, "crs": alignment.crs}
    return Outcome(
        values={
            "length_m": alignment.length_m,
            "start_station_m": stationing.station_at(0),
            "end_station_m": stationing.station_at(alignment.length_m),
        },
        rows=setting_out(alignment, settings.crs),
        warnings=list(alignment.warnings),
        notes={"easting": grid_note(alignment, settings.crs)},
        inferred={key: got for key, got in inferred.items() if got and not getattr(settings, key)},
        artefacts=_artefacts(alignment),
    )


def list_alignments(
    files: Sequence[InputFile], settings: Any = None, progress: Progress = ignore_progress
) -> Outcome:
    """A row for each alignment. `alignments.json` is the list of those that could be read."""
    candidates = read_candidates(files, stage(progress, 0, 0.5))
    rows, alignments = [], []
    for number, candidate in enumerate(candidates):
        if number % 100 == 0:
            progress((1 + number / len(candidates)) / 2)
        result = _built(candidate)
        rows.append(_summary(candidate.name, result))
        alignments += [result] if isinstance(result, Alignment) else []
    return Outcome(
        values={"count": len(alignments)},
        rows=rows,
        artefacts={"alignments.json": lambda: json_of([each.as_json() for each in alignments])},
    )


def _summary(name: str, result: Alignment | Refusal) -> Row:
    if isinstance(result, Refusal):
        unknown = dict.fromkeys(("length_m", "start_station_m", "crs", "unit"))
        return {"name": name, **unknown, "warnings": [], "refusal": result.as_dict()}
    return {
        "name": name,
        "length_m": result.length_m if result.has_length else None,
        "start_station_m": result.stationing.station_at(0),
        "crs": result.crs,
        "unit": result.unit if result.has_length else None,
        "warnings": [asdict(warning) for warning in result.warnings],
        "refusal": None,
    }


def _placed(alignment: Alignment, crs: str | None) -> Alignment:
    if crs:
        return alignment.in_crs(crs)
    causes = [warning.message for warning in alignment.warnings if warning.code == "crs_ignored"]
    unnamed = (
        f"The file names no coordinate system, so “{alignment.name}” could be in metres or in "
        "feet. Give the system's EPSG code or, for a Shapefile, send its .prj file too."
    )
    raise NeedsAnswer("crs_needed", causes[0] if causes else unnamed, "crs")


def chosen(candidates: list[Candidate], name: str | None, file: InputFile) -> Candidate:
    wanted = tidy_name(name)
    matches = (
        [each for each in candidates if each.name == wanted]
        or [each for each in candidates if each.name.casefold() == wanted.casefold()]
        or [each for each in candidates if each.name.startswith(f"{wanted} (part ") or not wanted]
    )
    if len(matches) == 1:
        return matches[0]
    if not matches:
        raise _which("unknown_alignment", f"{file.name} has no alignment “{wanted}”", candidates)
    if wanted:
        cause = f"“{wanted}” is {len(matches)} lines that do not join end to end"
        raise _which("several_alignments", cause, matches)
    raise _which("several_alignments", f"{file.name} holds {len(matches)} alignments", matches)


def _which(code: str, cause: str, candidates: list[Candidate]) -> NeedsAnswer:
    names = [candidate.name for candidate in candidates]
    shown = ", ".join(f"“{name}”" for name in names[:NAMES_IN_A_MESSAGE])
    more = len(names) - NAMES_IN_A_MESSAGE
    message = f"{cause}. Choose one by its name: {shown}{f' and {more} more' if more > 0 else ''}."
    return NeedsAnswer(code, message, "name", names)


def _artefacts(alignment: Alignment) -> dict[str, Any]:
    return {"centreline.geojson": lambda: json_of(_feature(alignment))} if alignment.crs else {}


def _feature(alignment: Alignment) -> dict[str, Any]:
    coordinates = alignment.centreline().stretch(0, alignment.length_m).round(8).tolist()
    return {
        "type": "Feature",
        "properties": {"name": alignment.name, "length_m": alignment.length_m},
        "geometry": {"type": "LineString", "coordinates": coordinates},
    }


def _built(candidate: Candidate) -> Alignment | Refusal:
    try:
        return candidate.build()
    except Refusal as refusal:
        return refusal
