"""One real installation for these tests, on PostgreSQL and Redis where the run was given them."""

import pytest

from tests.fixtures.server import Server, services, wait_until

NEW_PROJECT = """
from roadqa.accounts.models import Organisation
from roadqa.accounts.tokens import issue_token
from roadqa.projects.models import Project, ProjectRole
from tests.fixtures.people import make_user, signed_in

agency = Organisation.objects.create(name="Road agency")
project = Project.objects.create(organisation=agency, name="Ring road")
user = make_user(f"technician-{project.pk}", agency)
ProjectRole.objects.create(project=project, user=user, role="technician")
result = [project.pk, issue_token(user, "tests"), signed_in(user).cookies["sessionid"].value]
"""


class LiveProject:
    """A new project on a running server, and a technician's way into it."""

    def __init__(self, server):
        self.server = server
        self.id, self.token, self.session = server.django(NEW_PROJECT)
        self.api = server.api(self.token)
        self.api.base_url = f"{server.url}/api/v1/projects/{self.id}/"

    def django(self, *lines):
        start = [
            "from roadqa.jobs.events import publish",
            "from roadqa.jobs.models import Job",
            "from roadqa.jobs.queue import enqueue",
            "from roadqa.projects.models import Project",
            f"project = Project.objects.get(pk={self.id})",
        ]
        return self.server.django("\n".join([*start, *lines]))

    def enqueue(self, kind, queue="quick", **payload):
        job = f"enqueue({kind!r}, project, {payload!r}, label='Test', queue={queue!r})"
        return self.django(f"result = {job}.pk")

    def job(self, job_id):
        return self.api.get(f"jobs/{job_id}/").raise_for_status().json()

    def wait_for(self, job_id, **wanted):
        wait_until(lambda: wanted.items() <= self.job(job_id).items())
        return self.job(job_id)

    def stored(self):
        """What the handlers have written."""
        return self.django("result = [mix.name for mix in project.mixes.all()]")


@pytest.fixture(scope="package")
def installation(tmp_path_factory):
    folder = tmp_path_factory.mktemp("road data")
    with (
        services() as variables,
        Server(folder, DJANGO_SETTINGS_MODULE="tests.jobs.settings", **variables) as server,
    ):
        yield server


@pytest.fixture
def live(installation):
    if installation.process.poll() is not None:
        installation.start()
    project = LiveProject(installation)
    yield project
    project.api.close()
    print(installation.output)
