"""Verdicts and limits, for the project's map and strip chart."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from roadqa.acceptance.lots.changes import stamps_of
from roadqa.acceptance.lots.counting import lanes_of
from roadqa.acceptance.lots.standing import lots_of
from roadqa.acceptance.models import Limit, Lot, Outcome
from roadqa.acceptance.specifications.versions import limits_in_force
from roadqa.projects.layer_names import LayerNames
from roadqa.projects.models import Project
from roadqa.projects.road import sites_in
from roadqa.results.classes import ClassLook
from roadqa.results.stretches import Stretch, Stretches
from roadqa.web.prepared import prepared
from workers.contract import Quantity

VERDICT = Quantity("lot_verdict", "Lot verdict", "Lots", "", 0, family="Lots", is_class=True)
# From best to worst. They differ in lightness as well as in hue.
LOOKS = {
    Outcome.PASS: ClassLook("✓ Pass", "#5cc8a1"),
    Outcome.NOT_ENOUGH: ClassLook("? Not enough tests", "#e6e9ed"),
    Outcome.FAIL: ClassLook("✕ Fail", "#b3261e"),
}
LINES = {
    "least": "Least",
    "greatest": "Greatest",
    "mean_least": "Least mean",
    "mean_greatest": "Greatest mean",
    "pwl_lower": "Lower limit",
    "pwl_upper": "Upper limit",
}


def verdict_classes(project: Project) -> dict[int, ClassLook]:
    return dict(enumerate(LOOKS.values(), 1))


def _find(project: Project) -> Iterator[Stretch]:
    """Where the lots of several layers overlap, the worst verdict shows."""
    lots = list(lots_of([project]))
    ends: dict[tuple[int, int], list[tuple[float, int, int]]] = defaultdict(list)
    for lot in lots:
        rank = list(LOOKS).index(lot.standing) + 1
        for lane_id in lanes_of(lot):
            ends[lot.site_id, lane_id] += [(lot.from_m, rank, 1), (lot.to_m, rank, -1)]
    for place, steps in ends.items():
        there: Counter[int] = Counter()
        for (from_m, rank, step), (to_m, *_) in itertools.pairwise(sorted(steps)):
            there[rank] += step
            if to_m > from_m and +there:
                yield Stretch(*place, from_m, to_m, max(+there))


VERDICTS = Stretches(VERDICT, "lots", lambda it: stamps_of([it.pk]).get(it.pk, ""), _find)


def lines_of(limit: Limit) -> list[dict[str, Any]]:
    return [
        {"value": value, "label": f"{label} {limit.text(value)}", "is_mean": "mean" in name}
        for name, label in LINES.items()
        if (value := getattr(limit, name)) is not None
    ]


def limit_lines(project: Project) -> list[dict[str, Any]]:
    """A limit for one layer or mix is drawn over the lots of it, and any other everywhere."""
    if not (limits := limits_in_force(project)):
        return []
    lots = _extents.rows(project.pk) if any(it.layer or it.mix_id for it in limits) else []
    names = LayerNames(project)
    whole = [[site.pk, 0.0, site.length_m] for site in sites_in(project)]
    return [
        {"quantity": limit.quantity, "site": site, "from_m": from_m, "to_m": to_m, **line}
        for limit in limits
        for site, from_m, to_m in (
            _spans(limit, lots, names) if limit.layer or limit.mix_id else whole
        )
        for line in lines_of(limit)
    ]


@prepared
def _extents(project_id: int) -> QuerySet[Lot]:
    lots = Lot.objects.filter(project=project_id).only("site", "from_m", "to_m", "layer", "mix")
    return lots.order_by("site", "from_m")


def _spans(limit: Limit, lots: list[Lot], names: LayerNames) -> list[list[Any]]:
    spans: list[list[Any]] = []
    for lot in lots:
        is_layer = not limit.layer or names.key(limit.layer) == names.key(lot.layer)
        if not (is_layer and limit.mix_id in (None, lot.mix_id)):
            continue
        if spans and spans[-1][0] == lot.site_id and lot.from_m <= spans[-1][2]:
            spans[-1][2] = max(spans[-1][2], lot.to_m)
        else:
            spans.append([lot.site_id, lot.from_m, lot.to_m])
    return spans
