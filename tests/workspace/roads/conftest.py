from functools import partial

import pytest

from tests.workspace.roads.files import send_as


@pytest.fixture
def drop(project, manager, run_jobs):
    """A manager drops a file in the browser."""
    return partial(send_as, manager, project, run_jobs)


@pytest.fixture
def post(drop):
    """A manager's program sends one."""
    return partial(drop, accept_proposals=True)
