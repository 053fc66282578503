"""The one filter of the list of lots, its map and the API."""

from typing import Any

import django_filters as filters
from django.db.models import Q

from roadqa.acceptance.models import Lot

LARGEST_ID = 2**31 - 1


class LotSieve(filters.FilterSet):
    standing = filters.CharFilter(
        method="by_standing", help_text="pass, fail, not_enough, flagged or undecided."
    )
    site = filters.NumberFilter("site_id", min_value=1, max_value=LARGEST_ID, decimal_places=0)
    layer = filters.CharFilter(lookup_expr="iexact")

    class Meta:
        model = Lot
        fields: list[str] = []

    def by_standing(self, lots: Any, name: str, value: str) -> Any:
        special = {"flagged": ~Q(flag=""), "undecided": Q(decision=None)}
        return lots.filter(special[value]) if value in special else lots.standing_at(value)


def outline(lot: Lot) -> dict[str, Any]:
    return {
        "name": lot.name,
        "url": lot.get_absolute_url(),
        "site": lot.site_id,
        "lane": lot.lane_id,
        "from_m": lot.from_m,
        "to_m": lot.to_m,
        "standing": lot.standing.value,
        "is_flagged": bool(lot.flag),
    }
