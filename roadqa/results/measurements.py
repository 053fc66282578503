"""Every write to the measurement table. Callers hold the project's lock, and `announce` after."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from django.db.models import F
from django.db.models.lookups import GreaterThanOrEqual, LessThan

from roadqa.jobs.events import publish
from roadqa.results.bulk import BATCH, in_batches, insert_rows, save_fields, update_rows
from roadqa.results.findings import Value
from roadqa.results.locating import LOCATION_FIELDS, locate
from roadqa.results.models import Analysis, Measurement, Test
from roadqa.results.records.listing import unplaced_count
from roadqa.results.review.reopening import reopen_changed
from roadqa.results.rollup.refreshing import refresh
from workers.contract import Outcome

GIVEN_FIELDS = ("given_from_m", "given_to_m", "given_wheel_path")
OWNER_FIELDS = ("project", "test", "analysis", "is_current", "method")
VALUE_FIELDS = ("basis", "quantity", "value", "uncertainty", *GIVEN_FIELDS)
# Takes a project's id and those of its tests that changed. Returns the tests that it then changed.
Follower = Callable[[int, Collection[int]], list[Test]]
_FOLLOWERS: list[Follower] = []


def register_follower(follower: Follower) -> None:
    _FOLLOWERS.append(follower)


def add_measurements(pairs: Sequence[tuple[Test, list[Value]]], outcome: Outcome) -> None:
    located = [locate(test, values) for test, values in pairs]
    basis = cache(lambda quantity: (outcome.basis_of(quantity).value,))

    def rows() -> Iterator[tuple[Any, ...]]:
        for (test, values), locations in zip(pairs, located, strict=True):
            owner = (test.project_id, test.pk, test.analysis_id, True, test.method)
            for value, location in zip(values, locations, strict=True):
                yield owner + basis(value.quantity) + value + location

    insert_rows(Measurement, (*OWNER_FIELDS, *VALUE_FIELDS, *LOCATION_FIELDS), rows())


def relocate(tests: Sequence[Test]) -> None:
    """Brings the latest measurements of each test in line with its place, date and mix."""
    for batch in in_batches(tests):
        stored = Measurement.objects.filter(analysis__in=[test.analysis_id for test in batch])
        by_test = defaultdict(list)
        for row in stored.values_list("test", "pk", *GIVEN_FIELDS).iterator(BATCH):
            by_test[row[0]].append(row)
        located = [(by_test[test.pk], locate(test, by_test[test.pk])) for test in batch]
        updates = (
            (*location, row[1])
            for rows, locations in located
            for row, location in zip(rows, locations, strict=True)
        )
        update_rows(Measurement, LOCATION_FIELDS, updates)
    save_fields(tests, ["place_note"])


def redescribe(tests: Sequence[Test]) -> None:
    """Gives the latest measurements of each saved test its date and mix."""
    alike = defaultdict(list)
    for test in tests:
        alike[test.tested_on, test.mix_id].append(test.analysis_id)
    for (tested_on, mix_id), analyses in alike.items():
        for batch in in_batches(analyses):
            Measurement.objects.filter(analysis__in=batch).update(tested_on=tested_on, mix=mix_id)


def spread_mixes(test: Test, stretches: Iterable[tuple[float, float, int]]) -> bool:
    """Gives each measurement the mix at its middle. True if that changed any."""
    placed = Measurement.objects.filter(analysis=test.analysis_id)
    middle_m = (F("from_m") + F("to_m")) / 2
    counts = [
        placed.filter(GreaterThanOrEqual(middle_m, from_m), LessThan(middle_m, to_m))
        .exclude(mix=mix_id)
        .update(mix=mix_id)
        for from_m, to_m, mix_id in stretches
    ]
    return any(counts)


def set_state(tests: Sequence[Test], state: Analysis.State) -> None:
    """Sets the state of each test's latest analysis, and with it whether its values count."""
    analyses = [test.analysis for test in tests if test.analysis]
    for batch in in_batches(analyses):
        Analysis.objects.filter(pk__in=[each.pk for each in batch]).update(state=state)
        is_current = state == Analysis.State.CURRENT
        Measurement.objects.filter(analysis__in=batch).update(is_current=is_current)
    for analysis in analyses:
        analysis.state = state


def announce(project_id: int, tests: Iterable[Test], untouched: Iterable[Test] = ()) -> None:
    """Ends every change to these tests, inside its transaction.

    `untouched` are those among them whose measurements are as they were.
    """
    test_ids = {test.pk for test in tests}
    followed = {test.pk for follow in _FOLLOWERS for test in follow(project_id, test_ids)}
    reopen_changed(project_id, test_ids | followed)
    refresh(project_id, test_ids - {test.pk for test in untouched} | followed)
    changed = sorted(test_ids | followed)[:100]
    publish(project_id, "results", tests=changed, unplaced=unplaced_count(project_id))
