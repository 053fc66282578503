pytest_plugins = [
    "tests.fixtures.browser",
    "tests.fixtures.consortia",
    "tests.fixtures.server",
    "tests.fixtures.jobs",
    "tests.fixtures.learning",
    "tests.fixtures.people",
    "tests.fixtures.measurements",
    "tests.fixtures.results",
    "tests.fixtures.roads",
]
