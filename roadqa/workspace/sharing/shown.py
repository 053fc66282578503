"""All that a share link gives away. Each field is put in here by name, and nothing else is."""

import datetime as dt
import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from operator import itemgetter
from typing import Any

from django.db.models import Avg, F, Max, Min
from django.db.models.functions import Coalesce, Floor

from roadqa.accounts.models import Installation
from roadqa.projects.display import shown
from roadqa.projects.models import Project, Site
from roadqa.results.models import HistoryEnd, Test
from roadqa.results.registry import METHODS, quantities_of
from roadqa.results.rollup.summaries import revision_of
from roadqa.surveys.changes import today
from roadqa.surveys.models import WorksVersion
from roadqa.surveys.progress.drawing import drawing_of
from roadqa.surveys.progress.figures import figures_of
from roadqa.surveys.progress.study import Study
from roadqa.workspace.map.shapes import shape_of
from roadqa.workspace.models import ShareLink
from workers.contract import Basis

# A phone draws this many pieces of each lane, over all the sites together.
MOST_PIECES = 1000
SHORTEST_PIECE_M = 10.0
PIECE = ("quantity", "method", "basis", "site", "lane", "piece")


def version_of(link: ShareLink) -> str:
    """Changes whenever what is shown might. An approval moves the end of the history."""
    project = link.project
    parts = (
        (link.secret_digest, project.units, today(project), revision_of(project)),
        list(WorksVersion.objects.filter(project=project).values_list("token")),
        list(HistoryEnd.objects.filter(project=project).values_list("digest")),
        list(project.sites.values_list("name", "revision")),
        Installation.current().basemap_config(),
    )
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def shown_by(link: ShareLink) -> dict[str, Any]:
    project, study = link.project, Study(link.project)
    sites = list(project.sites.all())
    stacks = _stacks(study, link.layers) if link.layers else []
    measured = _measured(project, sites, link.quantities)
    used = {each["id"] for each in stacks} | {row[0] for it in measured for row in it["pieces"]}
    return {
        "today": study.today.isoformat(),
        "units": project.units,
        "basemap": Installation.current().basemap_config(),
        "roads": [shape_of(site) for site in sites if site.pk in used],
        "sites": stacks,
        "layers": [
            {"name": layer.name, "colour": layer.colour, "built_pct": round(layer.built_pct, 1)}
            for layer in (figures_of(study)[0].layers if link.layers else ())
            if layer.name in link.layers
        ],
        "measured": measured,
    }


def _stacks(study: Study, names: list[str]) -> list[dict[str, Any]]:
    stacks = []
    for site in drawing_of(study)["sites"]:
        levels = [level for level, layer in enumerate(site["layers"]) if layer["name"] in names]
        lanes = [
            {"id": lane["id"], "extents": _in_place(lane, levels, study.today.isoformat())}
            for lane in site["lanes"]
        ]
        if layers := [site["layers"][level] for level in levels]:
            stacks.append({"id": site["id"], "layers": layers, "lanes": lanes})
    return stacks


def _in_place(lane: dict[str, Any], levels: list[int], day: str) -> list[list[float]]:
    """Joined, since the breaks would tell each day's work and where other layers end."""
    extents: list[list[float]] = []
    for level, from_m, to_m, since, until, _ in sorted(lane["built"], key=lambda it: it[:3]):
        if level not in levels or since > day or (until and until <= day):
            continue
        if extents and extents[-1][0] == levels.index(level) and from_m <= extents[-1][2]:
            extents[-1][2] = max(extents[-1][2], to_m)
        else:
            extents.append([levels.index(level), from_m, to_m])
    return extents


def _measured(project: Project, sites: list[Site], keys: list[str]) -> list[dict[str, Any]]:
    """Methods and bases are never pooled."""
    quantities, pieces = quantities_of(project), defaultdict(list)
    piece_m = max(SHORTEST_PIECE_M, sum(site.length_m for site in sites) / MOST_PIECES)
    for row in _means(project, keys, piece_m):
        place = round(row["start_m"], 1), round(row["end_m"], 1), round(row["across_m"], 2)
        piece = [row["site"], *place, float(f"{row['mean']:.5g}")]
        pieces[row["quantity"], row["method"], row["basis"]].append(piece)
    return [
        {
            "label": f"{quantities[key].label} ({METHODS[method].spec.label})",
            "basis": basis,
            "display": asdict(shown(project, quantities[key])),
            "pieces": sorted(rows),
        }
        for (key, method, basis), rows in sorted(pieces.items())
        if key in quantities and method in METHODS
    ]


def _means(project: Project, keys: list[str], piece_m: float) -> Iterable[dict[str, Any]]:
    """Of each piece's surface that was tested last, since it may have covered the others."""
    rows = sorted(_by_surface(project, keys, piece_m), key=_recency)
    return {itemgetter(*PIECE)(row): row for row in rows}.values()


def _recency(row: dict[str, Any]) -> tuple[dt.date, dt.date, int]:
    return row["last_day"] or dt.date.min, row["since"] or dt.date.min, row["last_test"]


def _by_surface(project: Project, keys: list[str], piece_m: float) -> Any:
    """With no date of laying, only one day's results are known to be of one surface."""
    counting = Test.objects.filter(project=project).counting()
    values = project.measurements.filter(is_current=True, quantity__in=keys, test__in=counting)
    placed = values.filter(site__isnull=False, from_m__isnull=False)
    firm = placed.exclude(basis=Basis.INDICATIVE.value)
    pieces: Any = firm.annotate(piece=Floor((F("from_m") + F("to_m")) / (2 * piece_m)))
    surfaces = pieces.values(*PIECE, "test__layer", since=Coalesce("test__laid_on", "tested_on"))
    return surfaces.annotate(
        start_m=Min("from_m"),
        end_m=Max("to_m"),
        across_m=Avg("offset_m", default=0.0),
        mean=Avg("value"),
        last_day=Max("tested_on"),
        last_test=Max("test"),
    )
