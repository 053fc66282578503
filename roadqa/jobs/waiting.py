"""For commands that need their jobs done, whether or not a server is up."""

from roadqa.jobs.models import Job, Worker
from roadqa.jobs.supervisor import Supervisor
from roadqa.projects.models import Project


def wait_for_jobs(project: Project) -> None:
    """Returns when the project has no active job. Queues with no worker get one meanwhile."""
    active = Job.objects.filter(project=project, state__in=Job.ACTIVE_STATES)
    with Supervisor() as supervisor:
        while needed := set(active.values_list("queue", flat=True)):
            served = set(Worker.objects.alive().values_list("queue", flat=True))
            for queue in needed - served - {worker.queue for worker in supervisor.workers}:
                supervisor.add_worker(queue)
            supervisor.tick()
