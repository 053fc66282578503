"""Makes, changes and deletes lots. Pages and the API both come here."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from roadqa.acceptance.lots.changes import locked_by_manager, outdate, record
from roadqa.acceptance.models import Lot
from roadqa.projects.access import Access
from roadqa.projects.layer_names import LayerNames, layer_named
from roadqa.projects.models import Lane, Project
from roadqa.projects.road import road_of, station_range
from roadqa.surveys.stretches import OVERHANG_M
from roadqa.wording import counted
from workers.refusals import Refusal
from workers.statistics.lots.averaging import averaging_edges

MOST_LOTS = 20_000
SHORTEST_M, TOUCHING_M = 1.0, 0.002
FIELDS = ("name", "site", "lane", "layer", "mix", "from_m", "to_m", "laid_on")
# A decision is about this piece of road, so only its name and its relaying may change after.
OPEN_ONCE_DECIDED = {"name", "laid_on"}


@transaction.atomic
def cut_lots(
    access: Access, whole: Lot, lanes: Sequence[Lane | None], length_m: float | None = None
) -> list[Lot]:
    """Cuts the unsaved `whole` in each lane. A remainder under half a lot joins the last one."""
    project = locked_by_manager(access)
    _settle(project, whole)
    if length_m is not None and not (math.isfinite(length_m) and length_m >= SHORTEST_M):
        raise ValidationError({"length_m": "A lot is at least 1 m (3.3 ft) long."})
    wanted = len(lanes) * (whole.to_m - whole.from_m) / (length_m or math.inf)
    if wanted + project.lots.count() > MOST_LOTS:
        raise ValidationError({"length_m": f"A project holds {MOST_LOTS:,} lots at most."})
    lots = [lot for lane in dict.fromkeys(lanes) for lot in _pieces(whole, lane, length_m)]
    if not lots:
        raise ValidationError({"lane": "None of these lanes reaches these chainages."})
    _name(project, lots, whole.name)
    _refuse_overlap(lots)
    Lot.objects.bulk_create(lots)
    names = " to ".join(dict.fromkeys([lots[0].name, lots[-1].name]))
    words = f"Made {counted(len(lots), 'lot')} on {whole.site}, {whole.chainage}: {names}."
    record(access, "lots cut", words, lots[0] if len(lots) == 1 else None)
    outdate(project.pk)
    return lots


@transaction.atomic
def change_lot(access: Access, lot: Lot, **fields: Any) -> Lot:
    project = locked_by_manager(access)
    lot.refresh_from_db()
    before = copy(lot)
    for name, value in fields.items():
        setattr(lot, name, value)
    _settle(project, lot)
    changed = [name for name in FIELDS if _differs(getattr(before, name), getattr(lot, name))]
    if lot.decision_id and set(changed) - OPEN_ONCE_DECIDED:
        raise Refusal("lot_decided", f"{before} is decided, so its place, layer and mix are fixed.")
    if changed:
        _refuse_name(lot, set(project.lots.exclude(pk=lot.pk).values_list("name", flat=True)))
        if set(changed) - OPEN_ONCE_DECIDED:
            _refuse_overlap([lot])
        lot.save(update_fields=changed)
        record(access, "lot changed", f"Changed {_described(before)} to {_described(lot)}.", lot)
        outdate(project.pk)
    return lot


@transaction.atomic
def delete_lots(access: Access, lots: Sequence[Lot]) -> None:
    project = locked_by_manager(access)
    for lot in project.lots.in_bulk([each.pk for each in lots]).values():
        if lot.decision_id:
            raise Refusal("lot_decided", f"{lot} is decided, and stays as part of the record.")
        if case := lot.nonconformances.first():
            raise Refusal("lot_has_case", f"{lot} has {case}, and stays as part of the record.")
        record(access, "lot deleted", f"Deleted {_described(lot)}.")
        lot.delete()
    outdate(project.pk)


def _differs(old: Any, new: Any) -> bool:
    return abs(old - new) > TOUCHING_M if isinstance(old, float) else old != new


def _described(lot: Lot) -> str:
    laid = lot.laid_on and f"laid {lot.laid_on}"
    parts = lot.site, lot.chainage, lot.lane or "all lanes", lot.layer, lot.mix, laid
    return f"{lot} ({', '.join(str(part) for part in parts if part)})"


def _settle(project: Project, lot: Lot) -> None:
    site, lot.project = lot.site, project
    if site.project_id != project.pk:
        raise ValidationError({"site": "Choose one of this project's sites."})
    if lot.mix and lot.mix.project_id != project.pk:
        raise ValidationError({"mix": "Choose one of this project's mixes."})
    from_m, to_m = sorted((lot.from_m, lot.to_m))
    if not -OVERHANG_M <= from_m <= to_m <= site.length_m + OVERHANG_M:
        span = station_range(road_of(site).stationing, site.station_unit)
        raise ValidationError({"to_m": f"That is not on {site}, which runs from {span}."})
    lot.from_m, lot.to_m = max(from_m, 0.0), min(to_m, site.length_m)
    if lot.to_m - lot.from_m < SHORTEST_M:
        raise ValidationError({"to_m": "A lot is at least 1 m (3.3 ft) long."})
    if lot.lane and not _pieces(lot, lot.lane, None):
        raise ValidationError({"lane": f"{lot.lane} does not reach these chainages."})
    # A decided lot's layer is fixed, down to its spelling.
    if not lot.decision_id and (layer := layer_named(lot.layer, list(site.layers.all()))):
        lot.layer, lot.mix = layer.name, lot.mix or (None if lot.pk else layer.mix)


def _pieces(whole: Lot, lane: Lane | None, length_m: float | None) -> list[Lot]:
    from_m, to_m = whole.from_m, whole.to_m
    if lane:
        shape = road_of(whole.site).cross_section.lanes.get(lane.pk)
        if shape is None:
            raise ValidationError({"lane": f"Choose a lane of {whole.site}."})
        from_m, to_m = max(from_m, shape.from_m), min(to_m, shape.to_m)
    if to_m - from_m < SHORTEST_M:
        return []
    step_m = length_m or to_m - from_m
    count = len(averaging_edges(round((to_m - from_m) * 1000), round(step_m * 1000))) - 1
    edges_m = [*(from_m + step_m * at for at in range(count)), to_m]
    lots = [copy(whole) for _ in range(count)]
    for lot, ends_m in zip(lots, itertools.pairwise(edges_m), strict=True):
        lot.lane, (lot.from_m, lot.to_m) = lane, ends_m
    return lots


def _name(project: Project, lots: Sequence[Lot], given: str) -> None:
    """One lot takes the name given. Several are numbered after it."""
    taken = set(project.lots.values_list("name", flat=True))
    if given and len(lots) == 1:
        _refuse_name(lots[0], taken)
        return
    names: Iterator[str] = (f"{given[:90] or 'Lot'} {number}" for number in itertools.count(1))
    for lot, name in zip(lots, (each for each in names if each not in taken), strict=False):
        lot.name = name


def _refuse_name(lot: Lot, taken: set[str]) -> None:
    if not lot.name or lot.name in taken:
        raise ValidationError({"name": "Give the lot a name that no other lot has."})


def _refuse_overlap(lots: Sequence[Lot]) -> None:
    """Otherwise one result would count in two lots."""
    first, by_lane = lots[0], defaultdict(list)
    for lot in lots:
        by_lane[lot.lane_id].append(lot)
    others = Lot.objects.filter(site=first.site).exclude(pk=first.pk or 0)
    names = LayerNames(first.site.project)
    alike = [each for each in others if _may_share_a_layer(each, first, names)]
    for lane, own in by_lane.items():
        for other in alike:
            shared_m = min(own[-1].to_m, other.to_m) - max(own[0].from_m, other.from_m)
            if shared_m > TOUCHING_M and (not lane or other.lane_id in (lane, None)):
                raise ValidationError(_overlap_fault(first, other))


def _may_share_a_layer(one: Lot, other: Lot, names: LayerNames) -> bool:
    """A lot that names no layer takes the results of any."""
    return not (one.layer and other.layer) or names.key(one.layer) == names.key(other.layer)


def _overlap_fault(lot: Lot, other: Lot) -> dict[str, str]:
    fault = f"This overlaps {_described(other)}."
    if bool(lot.layer) == bool(other.layer):
        return {"to_m": f"{fault} Change the chainages or that lot."}
    return {"layer": f"{fault} A lot with no layer takes the results of any, so give both a layer."}
