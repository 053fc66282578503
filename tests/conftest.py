pytest_plugins = ["tests.fixtures.jobs", "tests.fixtures.people", "tests.fixtures.roads"]
