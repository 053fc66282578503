import pytest

from tests.fixtures.server import Server


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("browser")) as server:
        yield server
