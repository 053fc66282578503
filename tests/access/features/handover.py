from roadqa.workspace.handover.jobs import archive_file
from tests.access.rules import MANAGER
from tests.access.world import SECRET

RULES = [(MANAGER, MANAGER, "project-handover api-handover api-handover-import")]


def add(project, people, send):
    archive_file(project).write_bytes(SECRET.encode())
    return {}, {}
