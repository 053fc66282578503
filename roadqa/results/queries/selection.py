"""The one filter of layers, tiles, strip chart, table and exports.

A parameter takes several values, repeated or joined by commas. An empty one is ignored.
"""

import copy
import datetime
import math
import operator
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import polars as pl
from django.db.models import Q
from django.http import QueryDict
from rest_framework import serializers as s

from roadqa.projects.models import Lane, Project, WheelPath
from roadqa.projects.unit_fields import LARGEST_STATION_M
from roadqa.results.derived import PROVIDERS
from roadqa.results.registry import METHODS, built_in_quantities, quantities_of
from roadqa.results.stretches import STRETCHES
from roadqa.ui.serializers import Number
from workers.contract import Basis

MAX_VALUES = 500
LARGEST_ID = 2**32 - 1
COMPARISONS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}
LISTS = ("method", "basis", "site", "lane", "wheel_path", "mix", "test")


class Condition(NamedTuple):
    """Holds for the table's rows and for the rollup's cells, whose columns share their names."""

    column: str
    lookup: str
    value: Any

    def as_q(self) -> Q:
        return Q(**{f"{self.column}__{self.lookup}": self.value})

    def as_expression(self) -> pl.Expr:
        if self.lookup == "in":
            return pl.col(self.column).is_in(list(self.value))
        return COMPARISONS[self.lookup](pl.col(self.column), self.value)


@dataclass(frozen=True)
class Selection:
    project: Project
    # Empty means every stored quantity, and no derived one.
    quantities: tuple[str, ...] = ()
    conditions: tuple[Condition, ...] = ()
    range_m: tuple[float, float] | None = None

    def values(self, column: str) -> Any:
        """What the first condition on this column compares with, or None."""
        return next((each.value for each in self.conditions if each.column == column), None)

    def as_q(self) -> Q:
        """A little wider than `as_expression`, which has the last word."""
        conditions = [each.as_q() for each in self.conditions]
        if self.range_m:
            conditions.append(Q(to_m__gte=self.range_m[0], from_m__lte=self.range_m[1]))
        return reduce(operator.and_, conditions, Q(project=self.project, is_current=True))

    def among(self, rows: pl.DataFrame) -> pl.DataFrame:
        """`rows` are of its project and its quantities."""
        is_narrower = self.conditions or self.range_m
        return rows.filter(self.as_expression()) if is_narrower and len(rows) else rows

    def as_expression(self) -> pl.Expr:
        conditions = [each.as_expression() for each in self.conditions]
        if self.range_m:
            conditions.append(_overlaps(*self.range_m))
        return pl.all_horizontal(pl.lit(True), *conditions)


def _overlaps(low_m: float, high_m: float) -> pl.Expr:
    """A length that only touches the range is outside it. A point on its end is inside."""
    start, end = pl.col("from_m"), pl.col("to_m")
    touches = (end >= low_m) & (start <= high_m)
    if low_m == high_m:
        return touches
    return touches & ((start == end) | ((end > low_m) & (start < high_m)))


class Several(s.ListField):
    def __init__(self, child: s.Field, help_text: str = "", **options: Any):
        options = {"required": False, "max_length": MAX_VALUES} | options
        super().__init__(child=child, help_text=help_text, **options)

    def get_value(self, given: Any) -> Any:
        parts = ",".join(given.getlist(self.field_name)).split(",")
        return [part.strip() for part in parts if part.strip()] or s.empty


def within(limit: float, **options: Any) -> Number:
    return Number(min_value=-limit, max_value=limit, **options)


def ids(help_text: str, **options: Any) -> Several:
    return Several(s.IntegerField(min_value=1, max_value=LARGEST_ID), help_text, **options)


class Filter(s.Serializer):
    quantity = Several(s.CharField(max_length=50), "Keys, as `layers/` lists them.")
    method = Several(s.CharField(max_length=30))
    basis = Several(s.ChoiceField([basis.value for basis in Basis]))
    site = ids("Site ids.")
    lane = ids("Lane ids.")
    wheel_path = Several(s.ChoiceField(WheelPath.values))
    mix = ids("Mix ids.")
    test = ids("Test ids.")
    date_from = s.DateField(required=False, help_text="Tests with no date are left out.")
    date_to = s.DateField(required=False, help_text="That day included.")
    from_m = within(
        LARGEST_STATION_M, required=False, help_text="Distance along the site's centreline."
    )
    to_m = within(LARGEST_STATION_M, required=False)
    bbox = Several(within(360), "West, south, east, north.", min_length=4, max_length=4)

    def __init__(self, project: Project | None = None, query: QueryDict | None = None, **more: Any):
        super().__init__(data=query if query is not None else s.empty, **more)
        self.project: Any = project

    def get_fields(self) -> dict[str, s.Field]:
        """Copying those that a query leaves out would take longer than a kept tile does."""
        if not hasattr(self, "initial_data"):
            return super().get_fields()
        return {
            name: copy.deepcopy(field)
            for name, field in self._declared_fields.items()
            if name in self.initial_data or field.required or field.default is not s.empty
        }

    def selection(self) -> Selection:
        self.is_valid(raise_exception=True)
        given = self.validated_data
        ends_m = (given.get("from_m", -LARGEST_STATION_M), given.get("to_m", LARGEST_STATION_M))
        return Selection(
            self.project,
            tuple(dict.fromkeys(given.get("quantity", ()))),
            tuple(_conditions(given)),
            ends_m if {"from_m", "to_m"} & set(given) else None,
        )

    def validate_quantity(self, keys: list[str]) -> list[str]:
        if set(keys) <= {*built_in_quantities(), *PROVIDERS, *STRETCHES}:
            return keys
        return _among(keys, [*quantities_of(self.project), *PROVIDERS, *STRETCHES])

    def validate_method(self, names: list[str]) -> list[str]:
        return _among(names, list(METHODS | {each.method: None for each in STRETCHES.values()}))

    def validate_site(self, ids: list[int]) -> list[int]:
        return _owned(ids, self.project.sites, "site")

    def validate_lane(self, ids: list[int]) -> list[int]:
        return _owned(ids, Lane.objects.filter(carriageway__site__project=self.project), "lane")

    def validate_mix(self, ids: list[int]) -> list[int]:
        return _owned(ids, self.project.mixes, "mix")

    def validate_test(self, ids: list[int]) -> list[int]:
        return _owned(ids, self.project.tests, "test")

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if given.get("date_from", datetime.date.min) > given.get("date_to", datetime.date.max):
            raise s.ValidationError({"date_to": "It is before date_from. Swap the two."})
        if given.get("from_m", -math.inf) > given.get("to_m", math.inf):
            raise s.ValidationError({"to_m": "It is less than from_m. Swap the two."})
        west, south, east, north = given.get("bbox", (0, 0, 0, 0))
        if west > east or south > north:
            raise s.ValidationError({"bbox": "Give west, south, east and north, in that order."})
        return given


def _conditions(given: dict[str, Any]) -> list[Condition]:
    conditions = [Condition(name, "in", tuple(given[name])) for name in LISTS if name in given]
    for name, lookup in (("date_from", "gte"), ("date_to", "lte")):
        if name in given:
            conditions.append(Condition("tested_on", lookup, given[name]))
    sides = (("lon", "gte"), ("lat", "gte"), ("lon", "lte"), ("lat", "lte"))
    edges = zip(sides, given.get("bbox", ()), strict=False)
    return conditions + [Condition(*side, degrees) for side, degrees in edges]


def _among(names: list[str], known: list[str]) -> list[str]:
    if unknown := [name for name in names if name not in known]:
        raise s.ValidationError(f"“{unknown[0]}” is not known. Choose from {', '.join(known)}.")
    return names


def _owned(ids: list[int], rows: Any, noun: str) -> list[int]:
    if missing := set(ids) - set(rows.filter(pk__in=ids).values_list("pk", flat=True)):
        raise s.ValidationError(f"This project has no {noun} {min(missing)}.")
    return ids
