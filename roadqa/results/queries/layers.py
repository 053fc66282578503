"""What a project has measured, for the map's filter controls and legend."""

import threading
from collections.abc import Iterable
from dataclasses import asdict, replace
from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl

from roadqa.projects.display import shown
from roadqa.projects.models import Lane, Project, WheelPath
from roadqa.results.classes import UNKNOWN_COLOUR, ClassLook, classes_of
from roadqa.results.derived import PROVIDERS, Derived, derived_of
from roadqa.results.queries.reading import measurements_of
from roadqa.results.queries.selection import Selection
from roadqa.results.queries.versions import Edition
from roadqa.results.registry import METHODS, quantities_of
from roadqa.results.rollup.summaries import SCHEMA, stored_summaries, summarise
from roadqa.results.stretches import STRETCHES
from workers.contract import Quantity

COLOUR_RANGE = (0.02, 0.98)
_COUNTING_LOCKS = [threading.Lock() for _ in range(64)]


def all_quantities(project: Project) -> dict[str, Quantity]:
    derived = filter(None, (derived_of(project, key) for key in PROVIDERS))
    return _with(project, derived)


def _with(project: Project, derived: Iterable[Derived]) -> dict[str, Quantity]:
    unstored = [each.quantity for each in derived] + [each.quantity for each in STRETCHES.values()]
    return quantities_of(project) | {quantity.key: quantity for quantity in unstored}


def layers_of(selection: Selection) -> dict[str, Any]:
    project, edition = selection.project, Edition(selection.project)
    derived = [*filter(None, map(edition.derived, PROVIDERS))]
    unstored = (*(each.quantity.key for each in derived), *STRETCHES)
    revision = " ".join([edition.revision, *map(edition.version, unstored)])
    # Every open map asks as soon as a result arrives, and one count serves them all.
    with _COUNTING_LOCKS[hash(selection) % len(_COUNTING_LOCKS)]:
        found = _found(selection, unstored, revision)
    layers = _named_layers(project, _with(project, derived), found["quantities"])
    return found | {
        "quantities": [layer | {"version": edition.version(layer["key"])} for layer in layers],
        "changes": [change._asdict() for change in edition.changes],
        "methods": [{"key": key, "label": _method_label(key)} for key in found["methods"]],
        "sites": [
            {"id": pk, "name": name, **found["sites"][pk]}
            for pk, name in project.sites.values_list("pk", "name")
            if pk in found["sites"]
        ],
        "lanes": _named_lanes(project, found["lanes"]),
        "mixes": [mix for mix in project.mixes.values("id", "name") if mix["id"] in found["mixes"]],
    }


@lru_cache(maxsize=64)
def _found(selection: Selection, unstored: tuple[str, ...], revision: str) -> dict[str, Any]:
    """All that depends on the measurements alone."""
    summaries = _summaries(selection, unstored)
    bounds = summaries.select(pl.min("west", "south"), pl.max("east", "north")).row(0)
    return {
        "quantities": {key: _layer(part) for (key,), part in summaries.group_by("quantity")},
        "methods": sorted(set(summaries["method"])),
        "sites": _site_extents(summaries),
        "lanes": _present(summaries, "lane"),
        "wheel_paths": sorted(_present(summaries, "wheel_path") - {""}, key=WheelPath.values.index),
        "mixes": _present(summaries, "mix"),
        "date_from": summaries["date_from"].min(),
        "date_to": summaries["date_to"].max(),
        "bounds": None if None in bounds else list(bounds),
    }


def _summaries(selection: Selection, unstored: tuple[str, ...]) -> pl.DataFrame:
    """The stored ones cover a whole project. Anything else has to be counted."""
    is_whole = selection == Selection(selection.project)
    parts = [stored_summaries(selection.project) if is_whole else pl.DataFrame(schema=SCHEMA)]
    if not is_whole:
        parts += map(summarise, measurements_of(selection))
    if unstored and not selection.quantities:
        parts += map(summarise, measurements_of(replace(selection, quantities=unstored)))
    return pl.concat(parts)


def _layer(summaries: pl.DataFrame) -> dict[str, Any]:
    totals = summaries.select(pl.sum("count", "unplaced", "unmapped"), pl.min("min"), pl.max("max"))
    notes = summaries.select("method", note="conversion").explode("note").drop_nulls().unique()
    return totals.row(0, named=True) | {
        "methods": sorted(set(summaries["method"])),
        "line_methods": sorted(set(summaries.filter("has_lengths")["method"])),
        "bases": sorted(set(summaries["basis"])),
        "sites": sorted(_site_extents(summaries)),
        "classes": _present(summaries, "classes"),
        "range": _colour_range(summaries),
        "notes": notes.sort("method", "note").to_dicts(),
    }


def _colour_range(summaries: pl.DataFrame) -> list[float]:
    share = pl.col("count") / pl.col("sample").list.len()
    values, weights = summaries.select("sample", share).explode("sample").to_numpy().T
    return np.quantile(values, COLOUR_RANGE, weights=weights, method="inverted_cdf").tolist()


def _site_extents(summaries: pl.DataFrame) -> dict[int, dict[str, Any]]:
    parts = summaries.select("sites").explode("sites").unnest("sites").drop_nulls()
    extents = parts.group_by("site").agg(pl.sum("count"), pl.min("from_m"), pl.max("to_m"))
    return {row.pop("site"): row for row in extents.to_dicts()}


def _present(summaries: pl.DataFrame, name: str) -> set[Any]:
    return set(summaries[name].explode().drop_nulls().unique())


def _named_layers(
    project: Project, known: dict[str, Quantity], layers: dict[str, Any]
) -> list[dict[str, Any]]:
    forgotten = [Quantity(key, key, key, "", 2) for key in sorted(layers) if key not in known]
    return [
        {
            **{name: getattr(quantity, name) for name in ("key", "label", "short_label", "unit")},
            "family": quantity.family,
            "display": asdict(shown(project, quantity)),
            "derived": quantity.key in PROVIDERS,
            **layers[quantity.key],
            "classes": _named_classes(project, quantity.key, layers[quantity.key]["classes"]),
        }
        for quantity in (*known.values(), *forgotten)
        if quantity.key in layers
    ]


def _named_classes(project: Project, key: str, present: set[int]) -> list[dict[str, Any]]:
    looks = dict(classes_of(project, key))
    looks |= {pk: ClassLook("Deleted class", UNKNOWN_COLOUR) for pk in present - looks.keys()}
    return [{"id": pk, **look._asdict()} for pk, look in looks.items() if pk in present]


def _method_label(key: str) -> str:
    return METHODS[key].spec.label if key in METHODS else key.capitalize()


def _named_lanes(project: Project, ids: set[int]) -> list[dict[str, Any]]:
    lanes = Lane.objects.filter(carriageway__site__project=project)
    return [
        {"id": pk, "name": name, "site": site, "side": side}
        for pk, name, site, side in lanes.values_list("pk", "name", "carriageway__site", "side")
        if pk in ids
    ]
