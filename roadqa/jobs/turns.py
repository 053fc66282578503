"""Which job is next. Organisations take turns on each queue, and each one's oldest goes first."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction
from django.db.models import Max, OuterRef, Subquery
from django.db.models.functions import Coalesce, Now

from roadqa.jobs.models import Job, Turn

# Hops along the index of waiting jobs from one project's oldest to the next project's, so that
# it reads a row for each project however many jobs wait. The ORM cannot write a recursive query.
OLDEST_OF_EACH_PROJECT = """
WITH RECURSIVE oldest(id) AS (
    SELECT ({first_due} ORDER BY project_id, id LIMIT 1)
    UNION ALL
    SELECT (
        {first_due} AND project_id > (SELECT project_id FROM jobs_job WHERE id = oldest.id)
        ORDER BY project_id, id LIMIT 1
    )
    FROM oldest WHERE oldest.id IS NOT NULL
)
SELECT id FROM oldest WHERE id IS NOT NULL
"""
DUE = """
SELECT id FROM jobs_job
WHERE state = 'queued' AND queue = %s AND (not_before IS NULL OR not_before <= {now})
"""
SORTING = "SET LOCAL enable_sort = {0}; SET LOCAL enable_incremental_sort = {0}"


def next_job_id(queue: str) -> int | None:
    turns = Turn.objects.filter(queue=queue, organisation_id=OuterRef("project__organisation"))
    last_turn = Coalesce(Subquery(turns.values("number")), 0)
    if queue == Job.Queue.LIVE:
        # A stream keeps its row, so by id the first busy streams would starve all the others.
        due = Job.objects.filter(state=Job.State.QUEUED, queue=queue).exclude(not_before__gt=Now())
        in_order = due.order_by(last_turn, "sent_at", "pk")
    else:
        oldest = Job.objects.filter(pk__in=_oldest_of_each_project(queue))
        in_order = oldest.order_by(last_turn, "pk")
    return in_order.values_list("pk", flat=True).first()


def _oldest_of_each_project(queue: str) -> list[int]:
    now, _ = Job.objects.all().query.get_compiler(connection=connection).compile(Now())
    with _without_sorting(), connection.cursor() as cursor:
        cursor.execute(OLDEST_OF_EACH_PROJECT.format(first_due=DUE.format(now=now)), [queue] * 2)
        return [job_id for (job_id,) in cursor]


@contextmanager
def _without_sorting() -> Iterator[None]:
    """Just after a large drop, PostgreSQL still believes that few jobs wait, and would sort all."""
    if connection.vendor != "postgresql":
        yield
        return
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(SORTING.format("off"))
        yield
        # The caller may have a transaction of its own, which goes on.
        cursor.execute(SORTING.format("DEFAULT"))


def take_turn(job: Job) -> None:
    """Sends the job's organisation to the back of the line."""
    latest = Turn.objects.filter(queue=job.queue).aggregate(number=Max("number"))["number"] or 0
    turn = Turn(queue=job.queue, organisation_id=job.project.organisation_id, number=latest + 1)
    Turn.objects.bulk_create(
        [turn],
        update_conflicts=True,
        update_fields=["number"],
        unique_fields=["queue", "organisation_id"],
    )
