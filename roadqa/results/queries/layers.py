"""What a project has measured, for the map's filter controls and legend."""

import threading
from collections.abc import Iterable
from dataclasses import asdict, replace
from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl
from django.db.models import QuerySet

from roadqa.projects.display import shown
from roadqa.projects.models import Lane, Mix, Project, Site, WheelPath
from roadqa.results.classes import UNKNOWN_COLOUR, ClassLook, classes_of
from roadqa.results.derived import PROVIDERS, Derived, derived_of
from roadqa.results.queries.reading import measurements_of
from roadqa.results.queries.selection import Selection
from roadqa.results.queries.versions import Edition
from roadqa.results.registry import METHODS, quantities_of
from roadqa.results.rollup.summaries import SCHEMA, stored_summaries, summarise
from roadqa.results.stretches import STRETCHES
from roadqa.web.prepared import prepared
from workers.contract import Quantity

# Keys of quantities, each with its version.
Versions = tuple[tuple[str, str], ...]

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
    keys = (*(each.quantity.key for each in derived), *STRETCHES)
    unstored = tuple((key, edition.version(key)) for key in keys)
    # Every open map asks as soon as a result arrives, and one count serves them all.
    with _COUNTING_LOCKS[hash(selection) % len(_COUNTING_LOCKS)]:
        found = _found(selection, unstored, edition.revision)
    layers = _named_layers(project, _with(project, derived), found["quantities"])
    return found | {
        "quantities": [layer | {"version": edition.version(layer["key"])} for layer in layers],
        "changes": [change._asdict() for change in edition.changes],
        "methods": [{"key": key, "label": _method_label(key)} for key in found["methods"]],
        "sites": [
            {"id": pk, "name": name, **found["sites"][pk]}
            for pk, name in _sites.rows(project.pk)
            if pk in found["sites"]
        ],
        "lanes": [
            {"id": pk, "name": name, "site": site, "side": side}
            for pk, name, site, side in _lanes.rows(project.pk)
            if pk in found["lanes"]
        ],
        "mixes": [
            {"id": pk, "name": name} for pk, name in _mixes.rows(project.pk) if pk in found["mixes"]
        ],
    }


@lru_cache(maxsize=64)
def _found(selection: Selection, unstored: Versions, revision: str) -> dict[str, Any]:
    """All that depends on the measurements alone."""
    summaries = _summaries(selection, unstored)
    bounds = summaries.select(pl.min("west", "south"), pl.max("east", "north")).row(0)
    return {
        "quantities": _layers(summaries),
        "methods": sorted(summaries["method"].unique()),
        "sites": _site_extents(summaries),
        "lanes": _present(summaries, "lane"),
        "wheel_paths": sorted(_present(summaries, "wheel_path") - {""}, key=WheelPath.values.index),
        "mixes": _present(summaries, "mix"),
        "date_from": summaries["date_from"].min(),
        "date_to": summaries["date_to"].max(),
        "bounds": None if None in bounds else list(bounds),
    }


def _summaries(selection: Selection, unstored: Versions) -> pl.DataFrame:
    """The stored ones cover a whole project. Anything else has to be counted."""
    is_whole = selection == Selection(selection.project)
    parts = [stored_summaries(selection.project) if is_whole else _counted(selection)]
    if not selection.quantities:
        parts += (_counted_once(replace(selection, quantities=(key,)), v) for key, v in unstored)
    return pl.concat(parts)


def _counted(selection: Selection) -> pl.DataFrame:
    return pl.concat([pl.DataFrame(schema=SCHEMA), *map(summarise, measurements_of(selection))])


@lru_cache(maxsize=256)
def _counted_once(selection: Selection, version: str) -> pl.DataFrame:
    return _counted(selection)


def _layers(summaries: pl.DataFrame) -> dict[str, dict[str, Any]]:
    sites = pl.col("sites").explode().struct.field("site")
    layers = summaries.group_by("quantity").agg(
        pl.sum("count", "unplaced", "unmapped"),
        pl.min("min"),
        pl.max("max"),
        methods=pl.col("method").unique().sort(),
        line_methods=pl.col("method").filter("has_lengths").unique().sort(),
        bases=pl.col("basis").unique().sort(),
        sites=sites.drop_nulls().unique().sort(),
        classes=pl.col("classes").explode().drop_nulls().unique(),
    )
    ranges, notes = _colour_ranges(summaries), _notes(summaries)
    return {
        key: layer | {"range": ranges[key], "notes": notes.get(key, [])}
        for key, layer in layers.rows_by_key("quantity", named=True, unique=True).items()
    }


def _colour_ranges(summaries: pl.DataFrame) -> dict[str, list[float]]:
    share = pl.col("count") / pl.col("sample").list.len()
    samples = summaries.select("quantity", "sample", share).explode("sample").group_by("quantity")
    return {
        key: np.quantile(
            values.to_numpy(), COLOUR_RANGE, weights=weights.to_numpy(), method="inverted_cdf"
        ).tolist()
        for key, values, weights in zip(*samples.all().get_columns(), strict=True)
    }


def _notes(summaries: pl.DataFrame) -> dict[str, list[dict[str, str]]]:
    notes = summaries.select("quantity", "method", note="conversion").explode("note").drop_nulls()
    return notes.unique().sort("method", "note").rows_by_key("quantity", named=True)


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


def _named_classes(project: Project, key: str, present: list[int]) -> list[dict[str, Any]]:
    looks = dict(classes_of(project, key))
    looks |= {pk: ClassLook("Deleted class", UNKNOWN_COLOUR) for pk in present if pk not in looks}
    return [{"id": pk, **look._asdict()} for pk, look in looks.items() if pk in present]


def _method_label(key: str) -> str:
    return METHODS[key].spec.label if key in METHODS else key.capitalize()


@prepared
def _sites(project_id: int) -> QuerySet[Site, Any]:
    return Site.objects.filter(project=project_id).values_list("pk", "name")


@prepared
def _lanes(project_id: int) -> QuerySet[Lane, Any]:
    lanes = Lane.objects.filter(carriageway__site__project=project_id)
    return lanes.values_list("pk", "name", "carriageway__site", "side")


@prepared
def _mixes(project_id: int) -> QuerySet[Mix, Any]:
    return Mix.objects.filter(project=project_id).values_list("pk", "name")
