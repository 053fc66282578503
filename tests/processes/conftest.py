"""One real installation for these tests, on PostgreSQL and Redis where the run was given them."""

import pytest

from tests.fixtures.live import LiveProject
from tests.fixtures.server import Server, services


@pytest.fixture(scope="package")
def installation(tmp_path_factory):
    folder = tmp_path_factory.mktemp("road data")
    with (
        services() as variables,
        Server(
            folder, from_scratch=True, DJANGO_SETTINGS_MODULE="tests.jobs.settings", **variables
        ) as server,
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
