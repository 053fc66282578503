"""Keeps each lot's stored verdict and flag up with the results, for lists and maps."""

import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

from django.db import connection, transaction
from django.db.models import Max, Min, Q, QuerySet
from django.shortcuts import get_object_or_404

from roadqa.acceptance.lots.changes import stamps_of
from roadqa.acceptance.lots.judging import judge
from roadqa.acceptance.lots.verdicts import Verdict
from roadqa.acceptance.models import Decision, Lot, LotsVersion, Outcome, Specification
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project
from roadqa.results.bulk import BATCH, save_fields
from roadqa.results.models import Measurement, Test
from roadqa.web.prepared import fetched, prepared
from roadqa.wording import counted

# Those that failed, decided or not, and the decided ones whose data has since changed.
TROUBLED = Q(decision__outcome=Outcome.FAIL) | Q(decision=None, outcome=Outcome.FAIL) | ~Q(flag="")
_ON_FLAG: list[Callable[[Lot], None]] = []
_JUDGING = [threading.RLock() for _ in range(64)]


def register_on_flag(callback: Callable[[Lot], None]) -> None:
    """It is called once, inside the transaction, when a decided lot becomes flagged."""
    _ON_FLAG.append(callback)


def lots_of(projects: Iterable[Project]) -> QuerySet[Lot]:
    """With `outcome`, `sentence` and `flag` up to date."""
    ids = [project.pk for project in projects]
    catch_up(ids)
    return described(Lot.objects.filter(project__in=ids))


def lot_of(project: Project, lot_id: int) -> Lot:
    refresh(lots := Lot.objects.filter(project=project, pk=lot_id))
    return get_object_or_404(described(lots))


def described(lots: QuerySet[Lot]) -> QuerySet[Lot]:
    related = lots.select_related("project", "site__project", "lane", "mix", "decision")
    return related.defer("decision__limits", "site__centreline").order_by("site_id", "pk")


def catch_up(project_ids: Sequence[int]) -> None:
    """Judges again whichever lots of these projects are outdated."""
    for pk in outdated_projects(project_ids):
        # All open pages ask at once. A transaction must not wait for one that may wait for it.
        with nullcontext() if connection.in_atomic_block else _JUDGING[pk % len(_JUDGING)]:
            refresh(Lot.objects.filter(project=pk))


def troubled_lots(projects: Iterable[Project]) -> QuerySet[Lot]:
    return lots_of(projects).filter(TROUBLED)


def outdated_projects(project_ids: Sequence[int]) -> dict[int, str]:
    """Those where a lot must be judged again, each with its present stamp."""
    return _outdated(fetched(_held_stamps(*project_ids)))


@prepared
def _held_stamps(*project_ids: int) -> QuerySet[Lot, Any]:
    return _stamps_on(Lot.objects.filter(project__in=project_ids))


def _stamps_on(lots: QuerySet[Lot]) -> QuerySet[Lot, Any]:
    return lots.order_by().values_list("project", "stamp").distinct()


def _outdated(held: Sequence[tuple[Any, ...]]) -> dict[int, str]:
    stamps = stamps_of({pk for pk, _ in held})
    return {pk: stamps[pk] for pk, stamp in held if stamp != stamps[pk]}


def refresh(lots: QuerySet[Lot]) -> None:
    for pk, stamp in _outdated(list(_stamps_on(lots))).items():
        outdated = lots.filter(project=pk).exclude(stamp=stamp).select_related("decision")
        _judge_again(pk, list(outdated.defer("decision__limits")), stamp)


def _judge_again(project_id: int, lots: Sequence[Lot], stamp: str) -> None:
    unflagged = [lot for lot in lots if not lot.flag]
    verdicts = judge(lots)
    for verdict in verdicts:
        lot = verdict.lot
        lot.outcome, lot.sentence, lot.stamp = verdict.outcome, verdict.sentence, stamp
    for verdict in _by_own_versions(verdicts):
        verdict.lot.flag = flag_of(verdict)
    with transaction.atomic():
        lock_project(project_id)
        # Whoever changed the project meanwhile has left the lots outdated, as they should be.
        if stamps_of([project_id]).get(project_id) == stamp:
            _store(project_id, lots, [lot for lot in unflagged if lot.flag], stamp)


def _store(project_id: int, lots: Sequence[Lot], flagged: Sequence[Lot], stamp: str) -> None:
    done = set(Lot.objects.filter(project=project_id, stamp=stamp).values_list("pk", flat=True))
    save_fields([it for it in lots if it.pk not in done], ("outcome", "sentence", "flag", "stamp"))
    for lot in (each for each in flagged if each.pk not in done):
        for callback in _ON_FLAG:
            callback(lot)


def _by_own_versions(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Of the decided lots, each by the version that decided it: new limits are not new data."""
    found, by_version = [], defaultdict(list)
    for verdict in verdicts:
        if decision := verdict.lot.decision:
            if verdict.specification and decision.specification_id == verdict.specification.pk:
                found.append(verdict)
            else:
                by_version[decision.specification_id].append(verdict.lot)
    for version in Specification.objects.filter(pk__in=by_version):
        found += judge(by_version[version.pk], version)
    return found


def flag_of(fresh: Verdict) -> str:
    decision = fresh.lot.decision
    if decision is None or decision.fingerprint == fresh.fingerprint:
        return ""
    before = _test_ids(decision)
    late, gone = len(fresh.test_ids - before), len(before - fresh.test_ids)
    changes = [f"{counted(late, 'more test')} now count{'s' * (late == 1)}"] * bool(late)
    changes += [f"{counted(gone, 'test')} no longer count{'s' * (gone == 1)}"] * bool(gone)
    still = "still" if fresh.outcome == decision.outcome else "now"
    return (
        f"Since the decision, {' and '.join(changes) or 'values that counted have changed'}. "
        f"The verdict would {still} be “{fresh.outcome.label}”."
    )


def _test_ids(decision: Decision) -> set[int]:
    return {use["test_id"] for each in decision.limits for use in each["uses"] if not use["reason"]}


def follow_tests(project_id: int, test_ids: Collection[int]) -> list[Test]:
    """Runs whenever tests or the paving record change, before their rollup is rebuilt."""
    if LotsVersion.renew(project_id):
        transaction.on_commit(partial(_flag_at_once, project_id, list(test_ids)), robust=True)
    return []


def _flag_at_once(project_id: int, test_ids: list[int]) -> None:
    """The decided lots that these tests lie in. Others wait for `flag_the_rest`."""
    decided = Lot.objects.filter(project=project_id).exclude(decision=None)
    if not decided.exists():
        return
    placed = Measurement.objects.filter(test__in=test_ids[:BATCH]).exclude(from_m=None)
    for site, from_m, to_m in placed.values_list("site").annotate(Min("from_m"), Max("to_m")):
        refresh(decided.filter(site=site, to_m__gte=from_m, from_m__lte=to_m))


def follow_works(project_id: int, site_ids: Collection[int]) -> None:
    """Relaying ends results without changing any test."""
    decided = Lot.objects.filter(project=project_id, site__in=site_ids).exclude(decision=None)
    transaction.on_commit(partial(refresh, decided), robust=True)


def flag_the_rest() -> None:
    """A chore, for such changes as a test moved out of its lot or a mix's new laying date."""
    refresh(Lot.objects.exclude(decision=None))
