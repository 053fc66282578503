import pytest

from tests.fixtures.people import signed_in


@pytest.fixture
def client(technician):
    return signed_in(technician)


@pytest.fixture
def files(project):
    return f"/projects/{project.pk}/files/"
