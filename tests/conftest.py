import pytest

pytest_plugins = [
    "tests.fixtures.browser",
    "tests.fixtures.server",
    "tests.fixtures.buckets",
    "tests.fixtures.jobs",
    "tests.fixtures.learning",
    "tests.fixtures.people",
    "tests.fixtures.consortia",
    "tests.fixtures.measurements",
    "tests.fixtures.results",
    "tests.fixtures.roads",
]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a server or a rendering go to one process, which sets it up once."""
    for item in items:
        is_process_test = item.path.parent.name == "processes"
        group = "processes" if is_process_test else item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group(group))
