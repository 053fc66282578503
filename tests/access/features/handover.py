from roadqa.workspace.handover.jobs import archive_path
from tests.access.rules import MANAGER
from tests.access.world import SECRET

RULES = [(MANAGER, MANAGER, "project-handover api-handover api-handover-import")]


def add(project, people, send):
    archive_path(project).parent.mkdir(parents=True, exist_ok=True)
    archive_path(project).write_text(SECRET)
    return {}, {}
