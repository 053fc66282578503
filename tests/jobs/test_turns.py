import pytest
from django.db import connection

from roadqa.accounts.models import Organisation
from roadqa.jobs.models import Job
from roadqa.jobs.queue import enqueue, requeue_ended
from roadqa.jobs.running import claim, run_job
from roadqa.jobs.turns import next_job_id


@pytest.fixture
def projects(db):
    """Two of one organisation, then one each of two others."""
    a, b, c = (Organisation.objects.create(name=name) for name in "ABC")
    return [it.projects.create(name=f"Road {n}") for n, it in enumerate((a, a, b, c))]


def add(project, count=1, queue="batch"):
    """Copied by the database, which is far quicker than inserting each."""
    job = enqueue("store", project, {}, label="Test", queue=queue)
    columns = ", ".join(it.column for it in Job._meta.concrete_fields if not it.primary_key)
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO jobs_job ({columns}) WITH RECURSIVE copies(number) AS "
            "(SELECT 1 UNION ALL SELECT number + 1 FROM copies WHERE number < %s) "
            f"SELECT {columns} FROM jobs_job, copies WHERE id = %s AND number > 1",
            [count, job.pk],
        )
    return job


def start(queue="batch"):
    return claim(next_job_id(queue), "worker")


@pytest.mark.parametrize("queue", Job.Queue.values)
def test_another_organisations_job_goes_before_a_thousand_that_wait(projects, queue):
    first = add(projects[0], 1000, queue)
    assert start(queue) == first
    for _ in range(3):
        other = add(projects[2], queue=queue)
        assert start(queue) == other
        assert start(queue).project == projects[0]


def test_organisations_share_alike_however_many_projects_and_jobs_they_have(projects):
    for project, count in zip(projects, (2, 50, 50, 2), strict=True):
        add(project, count)
    started = [start() for _ in range(10)]
    assert "".join(job.project.organisation.name for job in started) == "ABCABCABAB"
    own = [job.pk for job in started if job.project.organisation.name == "A"]
    assert own == list(range(own[0], own[0] + 4))


def test_each_queue_has_its_own_line(projects):
    add(projects[0], queue="quick")
    assert next_job_id("batch") is None
    first, _ = add(projects[0]), add(projects[2])
    start("quick")
    assert start() == first


def work_of_a_claim():
    """Counted by the database: SQLite's instructions, or the pages that PostgreSQL read."""
    if connection.vendor == "sqlite":
        steps = []
        connection.connection.set_progress_handler(lambda: steps.append(1), 1)
        start()
        connection.connection.set_progress_handler(None, 1)
        return len(steps)
    before = pages_read()
    start()
    return pages_read() - before


def pages_read():
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT sum(pg_stat_get_xact_blocks_fetched(oid)) FROM pg_class "
            "WHERE relname LIKE 'jobs_job%' OR relname = 'waiting_jobs'"
        )
        return int(cursor.fetchone()[0])


def test_a_claim_costs_little_more_with_a_hundred_thousand_waiting(projects):
    add(projects[0], 100)
    add(projects[2], 5)
    with_few = work_of_a_claim()
    # First with statistics that know nothing of the drop, and then with new ones.
    add(projects[0], 100_000)
    assert 0 < work_of_a_claim() < 2 * with_few
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE jobs_job")
    assert 0 < work_of_a_claim() < 2 * with_few


def test_a_busy_stream_goes_behind_those_that_have_waited_longer(project):
    busy, other = (enqueue("store", project, {}, label="Test", queue="live") for _ in range(2))
    assert next_job_id("live") == busy.pk
    run_job(busy.pk, "worker")
    requeue_ended(busy)
    assert next_job_id("live") == other.pk
