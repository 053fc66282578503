from tests.access.rules import MANAGER

RULES = [(MANAGER, MANAGER, "project-closing project-restore api-archive api-project-delete")]


def add(project, people, send):
    return {}, {}
