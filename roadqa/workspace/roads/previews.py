"""What the import page shows of a road file, before anything is saved."""

import re
from collections.abc import Sequence
from textwrap import shorten
from typing import Any

import numpy as np
import shapely

from roadqa.projects.display import LENGTH, shown
from roadqa.projects.models import Project, Site
from roadqa.projects.names import name_words
from roadqa.projects.road import road_of, station_range
from roadqa.results.models import Submission
from roadqa.workspace.roads.importing import NO_CRS, alignments_of, place, sites_from
from roadqa.workspace.roads.listing import crs_label
from workers.geometry import crs as systems
from workers.geometry.alignment import Alignment, plausible_crs
from workers.geometry.centreline import Centreline
from workers.geometry.units import METRES_PER_DEGREE
from workers.refusals import Refusal

MOST_PROPOSALS = 5
LONGEST_AREA = 200
OUTSIDE = "Puts the road outside the area that this system is meant for"
# A preview may stray by this share of its own length: under a pixel when the line fills the map.
PREVIEW_ERROR = 1 / 5000
_LAT_LON = re.compile(r"\s*(-?\d{1,2}(?:\.\d+)?)\s*[,;\s]\s*(-?\d{1,3}(?:\.\d+)?)\s*")


def describe_file(submission: Submission) -> dict[str, Any]:
    project, alignments = submission.project, alignments_of(submission)
    made = {site.file_alignment: site.pk for site in sites_from(submission)}
    named = {name_words(name): pk for pk, name in project.sites.values_list("pk", "name")}
    asked_for = named.get(name_words(submission.settings.get("site", "")))
    unmapped = project.sites.filter(centreline__isnull=True).values_list("pk", flat=True)[:2]
    waiting = unmapped[0] if len(unmapped) == len(alignments) == 1 else None
    notices = (submission.result or {}).get("warnings", [])
    return {
        "alignments": [
            {
                **_lengths(project, alignment),
                "crs": alignment.crs,
                "has_stations": alignment.is_design,
                "equation_count": len(alignment.stationing.equations),
                "warnings": [warning.message for warning in alignment.warnings],
                "site": made.get(name),
                "proposed_site": asked_for
                or made.get(name)
                or named.get(name_words(name), waiting),
            }
            for name, alignment in alignments.items()
        ],
        "refusals": [each["message"] for each in notices if each["code"] == "alignment_refused"],
    }


def preview(submission: Submission, names: Sequence[str], crs: str) -> list[dict[str, Any]]:
    alignments = alignments_of(submission)
    wanted = [alignments[name] for name in names if name in alignments]
    return [_previewed(submission.project, alignment, crs) for alignment in wanted]


def systems_for(submission: Submission, text: str) -> list[dict[str, str]]:
    """Those that match the words typed, or that fit near a latitude and longitude typed.

    With no words, those that the rest of the project suggests.
    """
    alignments = list(alignments_of(submission).values())
    alignment = next((each for each in alignments if not each.crs), alignments[0])
    if not text.strip():
        return _proposals(submission.project, alignment)
    found = [_judged(alignment, code) for code, _ in systems.search_crs(text)]
    found.sort(key=lambda each: each["note"] == OUTSIDE)
    if (near := _LAT_LON.fullmatch(text)) and (not found or re.search("[.,]", text)):
        return _fitting_near(alignment, (float(near[2]), float(near[1])), "that place") + found
    return found or _as_defined(text)


def _proposals(project: Project, alignment: Alignment) -> list[dict[str, str]]:
    mapped = project.sites.filter(centreline__isnull=False).order_by("-pk")
    used = mapped.exclude(crs="").values_list("crs", flat=True)
    last = next((crs for crs in dict.fromkeys(used) if _fits(alignment, crs)), None)
    proposals = [_system(last, "Last used in this project")] if last else []
    if (site := mapped.first()) and (line := road_of(site).centreline):
        near = _fitting_near(alignment, line.position(site.length_m / 2), site.name)
        proposals += [each for each in near if each["code"] != last]
    return proposals[:MOST_PROPOSALS]


def _fitting_near(
    alignment: Alignment, lonlat: tuple[float, float], what: str
) -> list[dict[str, str]]:
    codes = [code for code, _ in plausible_crs(alignment, lonlat)]
    return [_system(code, f"Puts it near {what}") for code in codes if _fits(alignment, code)]


def _as_defined(text: str) -> list[dict[str, str]]:
    """For an ESRI code or pasted WKT, which the search does not cover."""
    try:
        return [_system(systems.tidy_crs(text), "")]
    except Refusal:
        return []


def _judged(alignment: Alignment, code: str) -> dict[str, str]:
    factor = alignment.to_grid_factor(code)
    is_inside = systems.is_in_own_area(code, alignment.x[0] * factor, alignment.y[0] * factor)
    return _system(code, "" if is_inside else OUTSIDE)


def _fits(alignment: Alignment, crs: str) -> bool:
    try:
        return alignment.in_crs(crs).crs == crs
    except Refusal:
        return False


def _system(code: str, note: str) -> dict[str, str]:
    area = shorten(systems.crs_area(code), LONGEST_AREA, placeholder="…")
    return {"code": code, "name": crs_label(code), "area": area, "note": note}


def _previewed(project: Project, alignment: Alignment, crs: str) -> dict[str, Any]:
    try:
        placed, line = place(alignment, crs)
    except Refusal as refusal:
        return {**_lengths(project, alignment), "problem": refusal.message}
    has_system = placed.crs and crs.casefold() != NO_CRS
    return {
        **_lengths(project, placed),
        "system": _judged(placed, str(placed.crs)) if has_system else None,
        "coordinates": _simplified(line) if line else None,
    }


def _lengths(project: Project, alignment: Alignment) -> dict[str, Any]:
    if not alignment.has_length:
        return {"name": alignment.name, "length_m": None, "length": "", "chainage": ""}
    foot = alignment.unit if alignment.unit in Site.Foot.values else Site.Foot.INTERNATIONAL
    unit = Site(project=project, foot=foot).station_unit
    return {
        "name": alignment.name,
        "length_m": alignment.length_m,
        "length": shown(project, LENGTH).text(alignment.length_m),
        "chainage": station_range(alignment.stationing, unit),
    }


def _simplified(line: Centreline) -> list[list[float]]:
    points = shapely.linestrings(np.unwrap(line.lon, period=360), line.lat)
    tolerance = line.length_m * PREVIEW_ERROR / METRES_PER_DEGREE
    simple = shapely.simplify(points, tolerance, preserve_topology=False)
    return shapely.get_coordinates(simple).round(7).tolist()
