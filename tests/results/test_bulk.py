import pytest

from roadqa.jobs.models import Event
from roadqa.results.bulk import BATCH, SQLITE_PARAMETERS, insert_rows, update_rows

FIELDS = ("project_id", "topic", "data", "created_at")
# The rows below share their data, which leaves three parameters for each.
TOGETHER = (SQLITE_PARAMETERS - 1) // 3


def insert(count):
    rows = ((number, f"{number}%s", "{}", "2025-03-03 00:00:00") for number in range(count))
    insert_rows(Event, FIELDS, rows)


def stored():
    return list(Event.objects.order_by("pk").values_list("project_id", "topic"))


@pytest.mark.parametrize("count", [0, 1, TOGETHER, TOGETHER + 1, BATCH + 2 * TOGETHER - 1])
def test_every_row_is_inserted_once_and_in_order(db, count):
    insert(count)
    assert stored() == [(number, f"{number}%s") for number in range(count)]


@pytest.mark.parametrize("topics", [["a"], ["a", "b", "a"], ["a"] * SQLITE_PARAMETERS])
def test_only_the_rows_named_are_updated_whether_or_not_they_agree(db, topics):
    insert(len(topics) + 1)
    ids = list(Event.objects.order_by("pk").values_list("pk", flat=True))[1:]
    rows = [(7, topic, pk) for topic, pk in zip(topics, ids, strict=True)]
    update_rows(Event, ("project_id", "topic"), rows)
    assert stored() == [(0, "0%s"), *((7, topic) for topic in topics)]
