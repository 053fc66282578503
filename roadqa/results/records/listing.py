"""Filtering and sorting tests, for the list, its bulk changes and the API alike."""

from typing import Any

import django_filters as filters
from django import forms
from django.db.models import (
    BigIntegerField,
    Count,
    Exists,
    Expression,
    F,
    FloatField,
    OuterRef,
    Q,
    QuerySet,
)
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast, Lower

from roadqa.projects.models import Site
from roadqa.results.models import Analysis, Test
from roadqa.results.registry import off_road_methods
from roadqa.web.prepared import fetched, prepared

YES_OR_NO = [("yes", "Yes"), ("no", "No")]
SEARCHED = (
    *("name", "operator", "instrument", "layer", "remarks"),
    *("test_point__name", "site__name", "mix__name", "submission__name"),
)
MOST_WORDS = 10
ORDERS: dict[str, list[Expression | F]] = {
    "name": [Lower("name")],
    "date": [F("tested_on")],
    "method": [F("method"), F("shape")],
    "place": [F("site__name"), F("distance_m")],
    "mix": [F("mix__name")],
}
# A run or a survey has a note whenever any of its values has no place.
UNPLACED = Q(shape=Test.Shape.POINT, lon=None, distance_m=None) | (
    ~Q(shape=Test.Shape.POINT) & ~Q(place_note="")
)
RETRACTED = Q(analysis__state=Analysis.State.RETRACTED)


def awaiting_place(tests: QuerySet[Test]) -> QuerySet[Test]:
    """In a project with no road, as in a laboratory's, no test waits for a place."""
    has_road = Exists(Site.objects.filter(project=OuterRef("project")))
    needs_none = Q(method__in=off_road_methods(), place_note="")
    return tests.filter(UNPLACED, has_road).exclude(RETRACTED).exclude(needs_none)


def unplaced_count(project_id: int) -> int:
    return sum(count for _, count in fetched(_unplaced(project_id)))


@prepared
def _unplaced(project_id: int) -> QuerySet[Test, Any]:
    waiting = awaiting_place(Test.objects.filter(project=project_id))
    return waiting.order_by().values_list("project").annotate(Count("pk"))


class IdFilter(filters.NumberFilter):
    field_class = forms.IntegerField

    def __init__(self, *args: Any, **options: Any):
        super().__init__(*args, min_value=0, max_value=BigIntegerField.MAX_BIGINT, **options)


class Sieve(filters.FilterSet):
    q = filters.CharFilter(method="search", max_length=200, label="Words in its name or details")
    submission = IdFilter()
    point = IdFilter("test_point")
    site = IdFilter()
    lane = IdFilter()
    mix = IdFilter()
    since = filters.DateFilter("tested_on", "gte", label="Tested on or after")
    until = filters.DateFilter("tested_on", "lte", label="Tested on or before")
    placed = filters.ChoiceFilter(choices=YES_OR_NO, method="by_place", label="Has a position")
    retracted = filters.ChoiceFilter(choices=YES_OR_NO, method="by_state", label="Is retracted")
    review = filters.ChoiceFilter("review_state", choices=Test.ReviewState.choices)
    sort = filters.CharFilter(
        method="in_order",
        max_length=60,
        label="name, date, method, place, mix or value.<quantity>; with - before it, descending",
    )

    class Meta:
        model = Test
        fields = ["method", "shape", "purpose"]

    def search(self, tests: QuerySet[Test], name: str, text: str) -> QuerySet[Test]:
        for word in text.split()[:MOST_WORDS]:
            anywhere = Q()
            for field in SEARCHED:
                anywhere |= Q(**{f"{field}__icontains": word})
            tests = tests.filter(anywhere)
        return tests

    def by_place(self, tests: QuerySet[Test], name: str, answer: str) -> QuerySet[Test]:
        return tests.filter(UNPLACED if answer == "no" else ~UNPLACED)

    def by_state(self, tests: QuerySet[Test], name: str, answer: str) -> QuerySet[Test]:
        return tests.filter(RETRACTED if answer == "yes" else ~RETRACTED)

    def in_order(self, tests: QuerySet[Test], name: str, sort: str) -> QuerySet[Test]:
        """Tests that lack what is sorted on come last, whichever way it runs."""
        way = "desc" if sort.startswith("-") else "asc"
        keys = [getattr(key, way)(nulls_last=True) for key in _keys(sort.removeprefix("-"))]
        return tests.order_by(*keys, "-pk")


def _keys(sort: str) -> list[Any]:
    if sort.startswith("value."):
        stored = KeyTextTransform(sort.removeprefix("value."), "analysis__values")
        return [Cast(stored, FloatField())]
    return ORDERS.get(sort, [])
