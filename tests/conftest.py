import os

import pytest

pytest_plugins = [
    "tests.fixtures.browser",
    "tests.fixtures.server",
    "tests.fixtures.database",
    "tests.fixtures.buckets",
    "tests.fixtures.jobs",
    "tests.fixtures.learning",
    "tests.fixtures.people",
    "tests.fixtures.consortia",
    "tests.fixtures.measurements",
    "tests.fixtures.results",
    "tests.fixtures.roads",
]


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since tests of servers and browsers spend time waiting."""
    return (os.cpu_count() or 1) + 1


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a server or a rendering go to one process, which sets it up once."""
    # The longest group goes first, or it would be left to run alone at the end.
    items.sort(key=lambda item: item.path.parent.name != "processes")
    for item in items:
        is_process_test = item.path.parent.name == "processes"
        group = "processes" if is_process_test else item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group(group))
