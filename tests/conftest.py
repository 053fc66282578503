pytest_plugins = [
    "tests.fixtures.browser",
    "tests.fixtures.server",
    "tests.fixtures.jobs",
    "tests.fixtures.learning",
    "tests.fixtures.people",
    "tests.fixtures.consortia",
    "tests.fixtures.measurements",
    "tests.fixtures.results",
    "tests.fixtures.roads",
]
