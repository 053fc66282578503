import pytest

from roadqa.projects.access import Access
from roadqa.results.review.reviewing import set_needs_approval
from tests.fixtures.measurements import record, spot


@pytest.fixture
def reviewer(project, manager):
    access = Access(manager, project)
    set_needs_approval(access, True)
    return access


@pytest.fixture
def result(project, site, technician):
    record(project, spot(0.8, key="a", name="<script>P1", site="A1", station="0+100"))
    project.tests.update(created_by=technician)
    return project.tests.get()
