"""Typed readings over the API, in metric units."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.results.models import Test
from roadqa.results.records.api.moves import PointPlaceSerializer
from roadqa.results.records.api.serializers import DescriptionSerializer
from roadqa.results.records.api.tests import Full, TestView
from roadqa.specimens.typed.forms import TEMPERATURE_RANGE_C
from roadqa.specimens.typed.saving import correct_reading, enter_reading, typed_tests
from roadqa.ui.serializers import Number, Strict

MOST_REPEATS = 50


def _repeats(help_text: str) -> serializers.ListField:
    return serializers.ListField(
        child=Number(), required=False, min_length=1, max_length=MOST_REPEATS, help_text=help_text
    )


class ReadingSerializer(Strict):
    """A sand patch, a pendulum reading or both, each raw or already reduced."""

    volume_ml = Number(required=False, help_text="Of sand. Left out, the project's own, if any.")
    diameters_mm = _repeats("Of a round patch.")
    length_mm = Number(required=False, help_text="Of a rectangle.")
    width_mm = Number(required=False, help_text="Of a rectangle.")
    remaining_ml = Number(required=False, help_text="Sand left over from a rectangle.")
    mtd_mm = Number(required=False, help_text="In place of the patch's size.")
    swings = _repeats("In the order that they were made.")
    bpn = Number(required=False, help_text="In place of the swings.")
    temperature_c = Number(
        required=False,
        min_value=TEMPERATURE_RANGE_C[0],
        max_value=TEMPERATURE_RANGE_C[1],
        help_text="Of the wet surface. Without it there is no BPN20.",
    )
    bpn20 = Number(required=False, help_text="In place of the swings and the temperature.")


class EntrySerializer(Strict):
    reading = ReadingSerializer()
    place = PointPlaceSerializer(required=False)
    details = DescriptionSerializer(required=False)
    entry_id = serializers.CharField(
        required=False,
        max_length=100,
        help_text="Any text of your own. The same entry sent again with it is not counted twice.",
    )


class Readings(TestView):
    @extend_schema(request=EntrySerializer, responses={200: Full, 201: Full})
    def post(self, request: Request, **ids: int) -> Response:
        """Record a reading as a new test. 200 gives the test that the same entry made before."""
        entry = self.given(EntrySerializer)
        test, is_new = enter_reading(
            self.project,
            self.access.user,
            entry["reading"],
            details=entry.get("details", {}),
            where=entry.get("place", {}),
            entry_id=entry.get("entry_id", ""),
        )
        return self.answer(test, 201 if is_new else 200)


class Correction(TestView):
    def get_queryset(self) -> QuerySet[Test]:
        return typed_tests(self.project)

    @extend_schema(request=ReadingSerializer, responses=Full)
    def put(self, request: Request, **ids: int) -> Response:
        """Replace a typed test's whole reading. The new analysis supersedes the old."""
        test = self.get_object()
        correct_reading(test, self.access.user, self.given(ReadingSerializer))
        return self.answer(test)
