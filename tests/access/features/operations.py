from tests.access.rules import ADMINISTRATOR

RULES = [
    (ADMINISTRATOR, ADMINISTRATOR, "metrics installation-status api-installation-status"),
    (ADMINISTRATOR, ADMINISTRATOR, "installation-job-retry api-installation-job-retry"),
]


def add(project, people, send):
    return {}, {}
