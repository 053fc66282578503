from functools import partial

import pytest

from tests.fixtures.people import api_as
from tests.workspace.roads.files import send_as


@pytest.fixture
def drop(project, manager, run_jobs):
    """A manager drops a file in the browser."""
    return partial(send_as, manager, project, run_jobs)


@pytest.fixture
def post(drop):
    """A manager's program sends one."""
    return partial(drop, accept_proposals=True)


@pytest.fixture
def sheet(send):
    """Sends rows of MTD under these headings, and returns their tests in order."""

    def send_rows(headings, *rows):
        lines = [f"{headings},MTD (mm)", *(f"{row},0.8" for row in rows)]
        submission = send("sheet.csv", "\n".join(lines))
        assert submission.job.state == "succeeded", submission.job.problem
        return list(submission.tests.order_by("pk"))

    return send_rows


@pytest.fixture
def api(project, manager):
    """Calls the project's API as its manager."""
    client = api_as(manager)

    def call(method, address, body=None):
        url = f"/api/v1/projects/{project.pk}/{address}"
        return getattr(client, method)(url, body, format="json")

    return call
