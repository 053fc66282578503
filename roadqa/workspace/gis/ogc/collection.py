"""What each collection offers, and the two kinds that are not measurements."""

import datetime
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import shapely
from django.db.models import BigIntegerField, Max, Min, Q, QuerySet
from django.http import QueryDict
from rest_framework import serializers as s

from roadqa.projects.models import Project
from roadqa.results.exports.grid import Grid
from roadqa.workspace.gis import placed_tests
from roadqa.workspace.gis.ogc.asking import Asked
from roadqa.workspace.gis.outlines import Columns, Feature, Outlines

FILTERED_TYPES = {"text": "string", "bigint": "integer", "integer": "integer"}


class Page(NamedTuple):
    features: list[str]
    # None where counting would take longer than the page.
    matched: int | None
    # What to ask for `after`, if there is more.
    after: str | None


class Extent(NamedTuple):
    box: list[Any]
    days: list[datetime.date | None]


class Collection(ABC):
    name: str
    title: str
    description: str
    geometry: str | None
    # The properties that can be filtered on, each with its type in JSON.
    queryables: dict[str, str]

    @abstractmethod
    def page(self, asked: Asked, query: QueryDict) -> Page: ...

    @abstractmethod
    def item(self, asked: Asked, feature_id: int) -> str | None: ...

    @abstractmethod
    def extent(self, project: Project) -> Extent: ...

    def wanted(self, query: QueryDict) -> dict[str, Any]:
        """The value that each property named in the query must have."""
        most = BigIntegerField.MAX_BIGINT
        properties: s.Serializer = s.Serializer(data=query)
        for name in self.queryables.keys() & query.keys():
            is_text = self.queryables[name] == "string"
            number = s.IntegerField(min_value=0, max_value=most)
            properties.fields[name] = s.CharField(allow_blank=True) if is_text else number
        properties.is_valid(raise_exception=True)
        return properties.validated_data


class OutlineCollection(Collection):
    def __init__(self, layer: Outlines):
        self.layer, self.queryables = layer, _queryables(layer.columns)
        self.name, self.title = layer.name, layer.title
        self.description, self.geometry = layer.description, layer.geometry

    def page(self, asked: Asked, query: QueryDict) -> Page:
        wanted = self.wanted(query).items()
        matched = [
            it
            for it in self.layer.features(asked.project)
            if wanted <= it.properties.items() and _is_within(it, asked)
        ]
        later = [it for it in matched if (it.id,) > asked.after]
        return _page(later[: asked.limit + 1], len(matched), asked)

    def item(self, asked: Asked, feature_id: int) -> str | None:
        found = (it for it in self.layer.features(asked.project) if it.id == feature_id)
        return next((_text(it, asked.grid) for it in found), None)

    def extent(self, project: Project) -> Extent:
        features = self.layer.features(project)
        shapes = [it.shape for it in features if it.shape]
        days = [day for it in features if (day := it.properties.get("date"))]
        box = shapely.total_bounds(shapes).tolist() if shapes else [None]
        return Extent(box, [min(days, default=None), max(days, default=None)])


class TestCollection(Collection):
    name, title, description, geometry = "tests", "Tests", placed_tests.DESCRIPTION, "Point"

    def __init__(self) -> None:
        self.queryables = _queryables(placed_tests.COLUMNS)

    def page(self, asked: Asked, query: QueryDict) -> Page:
        window = Q()
        for west, south, east, north in asked.boxes:
            window |= Q(lon__range=(west, east), lat__range=(south, north))
        when = Q(date__range=asked.days) | Q(date=None) if asked.days else Q()
        matched = _tests(asked.project).filter(window, when, **self.wanted(query))
        later = matched.filter(pk__gt=asked.after[0] if asked.after else 0).order_by("pk")
        return _page(_as_features(later[: asked.limit + 1]), matched.count(), asked)

    def item(self, asked: Asked, feature_id: int) -> str | None:
        found = _as_features(_tests(asked.project).filter(pk=feature_id))
        return _text(found[0], asked.grid) if found else None

    def extent(self, project: Project) -> Extent:
        tests = project.tests.current().filter(lon__isnull=False)
        edges = Min("lon"), Min("lat"), Max("lon"), Max("lat"), Min("tested_on"), Max("tested_on")
        *box, first, last = tests.aggregate(*edges).values()
        return Extent(box, [first, last])


def _queryables(columns: Columns) -> dict[str, str]:
    return {name: FILTERED_TYPES[it] for name, it in columns.items() if it in FILTERED_TYPES}


def _is_within(feature: Feature, asked: Asked) -> bool:
    """As the standard has it, a feature with no shape meets any box, and with no date any time."""
    day = feature.properties.get("date")
    if asked.days and day and not asked.days[0] <= day <= asked.days[1]:
        return False
    return not asked.boxes or feature.shape is None or bool(asked.meets(feature.shape))


def _tests(project: Project) -> QuerySet[Any, dict[str, Any]]:
    return placed_tests.placed_tests().filter(project=project)


def _as_features(tests: Iterable[dict[str, Any]]) -> list[Feature]:
    return [Feature(it.pop("id"), shapely.Point(it["lon"], it["lat"]), it) for it in tests]


def _page(one_too_many: list[Feature], matched: int, asked: Asked) -> Page:
    shown = one_too_many[: asked.limit]
    after = str(shown[-1].id) if len(one_too_many) > asked.limit else None
    return Page([_text(it, asked.grid) for it in shown], matched, after)


def _text(feature: Feature, grid: Grid) -> str:
    shape = shapely.transform(feature.shape, lambda xy: np.column_stack(grid.xy(*xy.T)))
    geometry = shapely.to_geojson(shape) or "null"
    properties = json.dumps(feature.properties, default=str)
    return f'{{"type":"Feature","id":{feature.id},"geometry":{geometry},"properties":{properties}}}'
