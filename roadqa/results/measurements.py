"""Every write to the measurement table. Callers hold the project's lock, and `announce` after."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from roadqa.jobs.events import publish
from roadqa.results.bulk import in_batches, insert_rows, save_fields, update_rows
from roadqa.results.findings import Value
from roadqa.results.locating import LOCATION_FIELDS, locate
from roadqa.results.models import Analysis, Measurement, Test
from roadqa.results.rollup.refreshing import refresh
from workers.contract import Outcome

GIVEN_FIELDS = ("given_from_m", "given_to_m", "given_wheel_path")
OWNER_FIELDS = ("project", "test", "analysis", "is_current", "method")
VALUE_FIELDS = ("basis", "quantity", "value", "uncertainty", *GIVEN_FIELDS)


def add_measurements(pairs: Sequence[tuple[Test, list[Value]]], outcome: Outcome) -> None:
    # Locating may read a site, which cannot happen in the middle of a COPY.
    located = [locate(test, [value[3:] for value in values]) for test, values in pairs]

    def rows() -> Iterator[tuple[Any, ...]]:
        for (test, values), locations in zip(pairs, located, strict=True):
            owner = (test.project_id, test.pk, test.analysis_id, True, test.method)
            for value, location in zip(values, locations, strict=True):
                yield (*owner, outcome.basis_of(value.quantity).value, *value, *location)

    insert_rows(Measurement, (*OWNER_FIELDS, *VALUE_FIELDS, *LOCATION_FIELDS), rows())


def relocate(tests: Sequence[Test]) -> None:
    """Brings the latest measurements of each test in line with its place, date and mix."""
    for batch in in_batches(tests):
        stored = Measurement.objects.filter(analysis__in=[test.analysis_id for test in batch])
        by_test = defaultdict(list)
        for row in stored.values_list("test", "pk", *GIVEN_FIELDS):
            by_test[row[0]].append(row)
        updates = [
            (*location, row[1])
            for test in batch
            for row, location in zip(
                by_test[test.pk], locate(test, [row[2:] for row in by_test[test.pk]]), strict=True
            )
        ]
        update_rows(Measurement, LOCATION_FIELDS, updates)
    save_fields(tests, ["place_note"])


def set_state(tests: Sequence[Test], state: Analysis.State) -> None:
    """Sets the state of each test's latest analysis, and with it whether its values count."""
    analyses = [test.analysis for test in tests if test.analysis]
    for batch in in_batches(analyses):
        Analysis.objects.filter(pk__in=[each.pk for each in batch]).update(state=state)
        is_current = state == Analysis.State.CURRENT
        Measurement.objects.filter(analysis__in=batch).update(is_current=is_current)
    for analysis in analyses:
        analysis.state = state


def announce(project_id: int, tests: Iterable[Test]) -> None:
    """Ends every change to these tests' measurements, inside its transaction."""
    test_ids = sorted({test.pk for test in tests})
    refresh(project_id, test_ids)
    publish(project_id, "results", tests=test_ids[:100])
