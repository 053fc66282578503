from tests.access.rules import ADMINISTRATOR, MEMBER

RULES = [(MEMBER, ADMINISTRATOR, "organisation-storage api-organisation-storage")]


def add(project, people, send):
    return {}, {}
