"""Fresh verdicts, from the results as they stand. Nothing is written."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from roadqa.acceptance.lots import checks
from roadqa.acceptance.lots.counting import Count, count
from roadqa.acceptance.lots.evidence import Evidence, Rows, ends_mm
from roadqa.acceptance.lots.sifting import CODES, sift
from roadqa.acceptance.lots.verdicts import LimitVerdict, Stretch, Use, Verdict
from roadqa.acceptance.models import Limit, Lot, Outcome, Specification
from roadqa.acceptance.specifications.versions import in_force
from roadqa.projects.models import Project
from roadqa.projects.road import road_of
from roadqa.results.rollup.cells import PATHS
from workers.contract import Basis
from workers.statistics.lots.averaging import gaps
from workers.statistics.lots.pwl import percent_within, spread

NO_LIMIT = "No limit of the specification is for this lot's layer and mix."
NO_SPECIFICATION = "The project has no limits yet."
# A test that counts answers the indicative values this near it.
ANSWERED_WITHIN_MM = 5000
_PATHS = np.array(PATHS.categories.to_list())
_BASES = [Basis.MEASURED.value, Basis.VALIDATED.value, Basis.INDICATIVE.value]


def judge(lots: Iterable[Lot], specification: Specification | None = None) -> list[Verdict]:
    """In the order given, by each project's specification in force unless another is named."""
    listed, by_project = list(lots), defaultdict(list)
    for lot in listed:
        by_project[lot.project_id].append(lot)
    verdicts: dict[int, Verdict] = {}
    for project in Project.objects.filter(pk__in=by_project):
        own, version = by_project[project.pk], specification or in_force(project)
        limits = list(version.limits.all()) if version else []
        evidence = gather(project, own, limits)
        verdicts |= {id(lot): _verdict(evidence, lot, version, limits) for lot in own}
    return [verdicts[id(lot)] for lot in listed]


def gather(project: Project, lots: Sequence[Lot], limits: Sequence[Limit]) -> Evidence:
    sites = {site.pk: site for site in project.sites.all()}
    for lot in lots:
        lot.project, lot.site = project, sites[lot.site_id]
    return Evidence(project, lots, limits)


def _verdict(
    evidence: Evidence, lot: Lot, specification: Specification | None, limits: Sequence[Limit]
) -> Verdict:
    judged = [judge_limit(evidence, lot, limit) for limit in limits]
    if not any(judged):
        sentence = NO_LIMIT if limits else NO_SPECIFICATION
        return Verdict(lot, specification, Outcome.NOT_ENOUGH, sentence, [])
    found = _with_untested(evidence, lot, limits, judged)
    outcome = checks.worst(each.outcome for each in found)
    sentence = " ".join(each.sentence for each in found if each.outcome == outcome)
    return Verdict(lot, specification, outcome, sentence, found)


def _with_untested(
    evidence: Evidence, lot: Lot, limits: Sequence[Limit], judged: list[LimitVerdict | None]
) -> list[LimitVerdict]:
    """A lot that names no layer or mix escapes a limit only where its results name another."""
    found = []
    for limit, own in zip(limits, judged, strict=True):
        if own is None and _may_hold(evidence, limit, judged):
            own = judge_limit(evidence, lot, limit, needs_results=False)
        found += [own] if own else []
    return found


def _may_hold(evidence: Evidence, limit: Limit, judged: list[LimitVerdict | None]) -> bool:
    tests = [evidence.by_id[use.test_id] for each in judged if each for use in each.counted]
    layers, mixes = {it.layer for it in tests} - {0}, {it.mix for it in tests} - {0}
    pairs = (evidence.layer_code(limit.layer), layers), (limit.mix_id, mixes)
    return all(wanted in seen for wanted, seen in pairs if wanted and seen)


def judge_limit(
    evidence: Evidence, lot: Lot, limit: Limit, needs_results: bool = True
) -> LimitVerdict | None:
    """None if the limit is for another layer or mix.

    Where the lot names none, `needs_results` asks for a result of the limit's layer and mix.
    """
    layers = evidence.layer_code(limit.layer), evidence.layer_code(lot.layer)
    pairs = [pair for pair in (layers, (limit.mix_id, lot.mix_id)) if pair[0]]
    if any(own and own != wanted for wanted, own in pairs):
        return None
    if rows := evidence.rows(lot, limit):
        sift(evidence, lot, limit, rows)
    is_named = all(own for _, own in pairs)
    if needs_results and not is_named and not (rows and rows["is_in_scope"].any()):
        return None
    counted = count(lot, limit, rows, evidence.by_id)
    found = _figures(lot, limit, counted)
    if rows:
        _add_evidence(found, evidence, lot, rows, counted)
    own = counted.values.uncertainty
    uncertainty = own if limit.uncertainty is None else np.full(len(own), limit.uncertainty)
    checks.conclude(lot, found, counted.values.value, uncertainty)
    return found


def _figures(lot: Lot, limit: Limit, counted: Count) -> LimitVerdict:
    values = counted.values.value
    found = LimitVerdict(limit, n=len(values), places=counted.places)
    found.valid_share_pct = counted.valid_share_pct
    found.untested = [_stretch(lot, *each) for each in counted.untested]
    if len(values):
        found.mean, found.sd = float(values.mean()), spread(values)
        found.least, found.greatest = float(values.min()), float(values.max())
    if limit.pwl_pct is not None:
        found.pwl_pct = percent_within(values, limit.pwl_lower, limit.pwl_upper)
    return found


def _lane_name(lot: Lot, lane_id: int) -> str:
    lane = road_of(lot.site).lanes.get(lane_id)
    return lane.name if lane else ""


def _metres(lot: Lot, from_start_mm: Any) -> Any:
    return (ends_mm(lot)[0] + from_start_mm) / 1000


def _stretch(lot: Lot, from_mm: int, to_mm: int, lane_id: int) -> Stretch:
    return Stretch(_metres(lot, from_mm), _metres(lot, to_mm), _lane_name(lot, lane_id))


def _add_evidence(
    found: LimitVerdict, evidence: Evidence, lot: Lot, rows: Rows, counted: Count
) -> None:
    values = counted.values
    lanes = rows["lane"][values.row].tolist()
    names = {pk: _lane_name(lot, pk) for pk in set(lanes)}
    found.columns = {
        "from_m": _metres(lot, values.from_mm).tolist(),
        "to_m": _metres(lot, values.to_mm).tolist(),
        "lane": [names[pk] for pk in lanes],
        "wheel_path": _PATHS[rows["path"][values.row]].tolist(),
        "value": values.value.tolist(),
        "test_id": rows["test"][values.row].tolist(),
    }
    found.measurement_ids = rows["id"][rows["reason"] == 0].tolist()
    found.uses = _uses(evidence, rows)
    if rows["is_indicative"].any():
        found.pointers = _pointers(lot, found.limit, rows, counted)


def _uses(evidence: Evidence, rows: Rows) -> list[Use]:
    basis = rows["is_validated"] + 2 * rows["is_indicative"]
    keys = (rows["test"] * len(CODES) + rows["reason"]) * len(_BASES) + basis
    unique, of_row, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    means, uses = np.bincount(of_row, rows["value"]) / sizes, []
    for key, size, mean in zip(unique.tolist(), sizes.tolist(), means.tolist(), strict=True):
        pk, reason = divmod(key // len(_BASES), len(CODES))
        test, own_basis = evidence.by_id[pk], _BASES[key % len(_BASES)]
        uses.append(
            Use(pk, test.name, test.date, test.method, own_basis, CODES[reason], size, mean)
        )
    return uses


def _pointers(lot: Lot, limit: Limit, rows: Rows, counted: Count) -> list[Stretch]:
    lowers = limit.least, limit.pwl_lower, limit.mean_least
    uppers = limit.greatest, limit.pwl_upper, limit.mean_greatest
    bounds = (next((it for it in side if it is not None), None) for side in (lowers, uppers))
    is_out = rows["is_indicative"] & rows["is_on_lot"]
    is_out &= checks.room(limit, rows["value"], *bounds) < 0
    (start_mm, end_mm), values, found = ends_mm(lot), counted.values, []
    for lane in np.unique(rows["lane"][is_out]).tolist():
        near = rows["lane"][values.row] == lane
        reach = values.from_mm[near] - ANSWERED_WITHIN_MM, values.to_mm[near] + ANSWERED_WITHIN_MM
        is_open = np.zeros(len(is_out), bool)
        for first, last in gaps(*reach, end_mm - start_mm):
            is_open |= (rows["to_mm"] >= first) & (rows["from_mm"] <= last)
        spans = _joined(rows, is_out & is_open & (rows["lane"] == lane))
        found += [_stretch(lot, first, last, lane) for first, last in spans]
    return found


def _joined(rows: Rows, chosen: np.ndarray) -> list[list[int]]:
    spans: list[list[int]] = []
    ends = rows["from_mm"][chosen].tolist(), rows["to_mm"][chosen].tolist()
    for first, last in zip(*ends, strict=True):
        if spans and first <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], last)
        else:
            spans.append([first, last])
    return spans
