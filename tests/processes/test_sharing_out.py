import psutil
import pytest

from tests.fixtures.live import LiveProject
from tests.fixtures.server import wait_until


@pytest.mark.parametrize("queue", ["quick", "batch", "training", "live"])
def test_another_organisations_job_starts_before_a_thousand_older_ones(live, queue):
    other = LiveProject(live.server)
    live.enqueue("store", queue)
    wait_until(live.stored)
    live.django(
        "from django.db import transaction",
        "with transaction.atomic():",
        f"    batch = [Job(project=project, kind='store', queue={queue!r}) for _ in range(1000)]",
        "    Job.objects.bulk_create(batch)",
        f"    other = Project.objects.get(pk={other.id})",
        f"    enqueue('store', other, {{}}, label='Test', queue={queue!r})",
    )
    wait_until(other.stored)
    started_before = live.django(
        "project.jobs.filter(state='queued').update(state='cancelled')",
        f"theirs = Job.objects.get(project={other.id})",
        "result = project.jobs.filter(started_at__lt=theirs.started_at).count()",
    )
    other.api.close()
    assert started_before == 1


def titles_of(process):
    return [" ".join(child.cmdline()).split() for child in psutil.Process(process.pid).children()]


def test_serve_leaves_a_queue_to_a_worker_that_records_its_device(live):
    server = live.server
    server.stop()
    server.options = ["--without", "training", "--processes", "2"]
    try:
        server.start()
        titles = titles_of(server.process)
        assert sum("roadqa.web.process" in title for title in titles) == 2
        assert [server.child(queue) is None for queue in ("batch", "training")] == [False, True]
        job = live.enqueue("store", "training")
        devices = live.django(
            "from roadqa.jobs.models import Worker",
            "from roadqa.jobs.waiting import wait_for_jobs",
            "wait_for_jobs(project)",
            "result = [it.device for it in Worker.objects.filter(queue='training')]",
        )
        assert live.job(job)["state"] == "succeeded"
        assert devices
        assert all(devices)
    finally:
        server.stop()
        server.options = []
