import pytest

from roadqa.jobs.models import Event
from roadqa.results.bulk import BATCH, SQLITE_PARAMETERS, insert_rows

FIELDS = ("project_id", "topic", "data", "created_at")
TOGETHER = SQLITE_PARAMETERS // len(FIELDS)


@pytest.mark.parametrize("count", [0, 1, TOGETHER, TOGETHER + 1, BATCH + 2 * TOGETHER - 1])
def test_every_row_is_inserted_once_and_in_order(db, count):
    rows = ((number, f"{number}%s", "{}", "2025-03-03 00:00:00") for number in range(count))
    insert_rows(Event, FIELDS, rows)
    stored = Event.objects.order_by("pk").values_list("project_id", "topic")
    assert list(stored) == [(number, f"{number}%s") for number in range(count)]
