pytest_plugins = [
    "tests.fixtures.jobs",
    "tests.fixtures.people",
    "tests.fixtures.results",
    "tests.fixtures.roads",
]
