"""The one filter of the list of lots, its map and the API."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import django_filters as filters
from django.db.models import Q, QuerySet
from django.http import QueryDict

from roadqa.acceptance.lots.standing import catch_up, described
from roadqa.acceptance.models import Lot
from roadqa.projects.models import Project
from roadqa.web.prepared import fetched, prepared

LARGEST_ID = 2**31 - 1
OUTLINED = (
    "project",
    "name",
    "site",
    "lane",
    "from_m",
    "to_m",
    "outcome",
    "flag",
    "decision__outcome",
)


class LotSieve(filters.FilterSet):
    standing = filters.CharFilter(
        method="by_standing", help_text="pass, fail, not_enough, flagged or undecided."
    )
    site = filters.NumberFilter("site_id", min_value=1, max_value=LARGEST_ID, decimal_places=0)
    layer = filters.CharFilter(lookup_expr="iexact")

    class Meta:
        model = Lot
        fields: list[str] = []

    def filter_queryset(self, queryset: Any) -> Any:
        """Dropping a filter that cannot be read would have every lot accepted or deleted."""
        return queryset.none() if self.errors else super().filter_queryset(queryset)

    def by_standing(self, lots: Any, name: str, value: str) -> Any:
        special = {"flagged": ~Q(flag=""), "undecided": Q(decision=None)}
        return lots.filter(special[value]) if value in special else lots.standing_at(value)


class Brief(NamedTuple):
    pk: int
    decided: str | None
    outcome: str
    flag: str
    layer: str


Each = TypeVar("Each", Lot, Brief)


def briefs_of(project: Project) -> list[Brief]:
    """All its lots, up to date and in the list's order."""
    catch_up([project.pk])
    return [Brief(*row) for row in fetched(_briefs(project.pk))]


@prepared
def _briefs(project_id: int) -> QuerySet[Lot, Any]:
    lots = described(Lot.objects.filter(project=project_id))
    return lots.values_list("pk", "decision__outcome", "outcome", "flag", "layer")


def sifted(project: Project, query: QueryDict, every: list[Each]) -> list[Each]:
    """Those that pass the filter. It is slow to make, and so is made only when used."""
    if query.keys().isdisjoint(LotSieve.base_filters):
        return every
    chosen = set(LotSieve(query, project.lots.all()).qs.values_list("pk", flat=True))
    return [each for each in every if each.pk in chosen]


def listed(project: Project, ids: Sequence[int]) -> list[Lot]:
    lots = _listed.rows(project.pk, *ids)
    for lot in lots:
        lot.project = lot.site.project = project
    return lots


@prepared
def _listed(project_id: int, *ids: int) -> QuerySet[Lot]:
    lots = described(Lot.objects.filter(project=project_id, pk__in=ids))
    return lots.select_related(None).select_related("site", "lane", "decision")


def outlines_of(project: Project, query: QueryDict) -> list[dict[str, Any]]:
    catch_up([project.pk])
    return [outline(lot) for lot in sifted(project, query, _outlined.rows(project.pk))]


@prepared
def _outlined(project_id: int) -> QuerySet[Lot]:
    lots = Lot.objects.filter(project=project_id).select_related("decision")
    return lots.only(*OUTLINED).order_by("site_id", "pk")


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
