"""The tests that have coordinates, the same in PostGIS and through OGC API. They hold no values."""

from typing import Any

from django.db.models import F, QuerySet

from roadqa.results.models import Test

DESCRIPTION = "Each current test that has coordinates. A run is at its start."
COLUMNS = {
    **dict.fromkeys(("name", "method", "shape", "purpose", "review_state"), "text"),
    "date": "date",
    **dict.fromkeys(("operator", "instrument", "layer", "mix_name"), "text"),
    "site": "bigint",
    "site_name": "text",
    **dict.fromkeys(("station_m", "distance_m"), "float8"),
    "lane": "bigint",
    **dict.fromkeys(("lane_name", "wheel_path"), "text"),
    **dict.fromkeys(("offset_m", "lon", "lat"), "float8"),
}


def placed_tests(*more: str) -> QuerySet[Test, dict[str, Any]]:
    names = {f"{name}_name": F(f"{name}__name") for name in ("mix", "site", "lane")}
    placed = Test.objects.current().filter(lon__isnull=False).order_by()
    return placed.annotate(date=F("tested_on"), **names).values("id", *COLUMNS, *more)
