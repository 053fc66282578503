from roadqa.results.models import Rig
from roadqa.results.rigs.saving import methods_with_rigs
from tests.access.rules import MANAGER, TECHNICIAN, VIEWER
from tests.access.world import SECRET

RULES = [
    (VIEWER, MANAGER, "project-rigs"),
    (VIEWER, TECHNICIAN, "api-rigs api-rig"),
    (TECHNICIAN, TECHNICIAN, "rig-new rig-edit rig-delete submission-rig api-submission-rig"),
]


def add(project, people, send):
    kind = next(iter(methods_with_rigs()))
    rig = Rig.objects.create(
        organisation=project.organisation,
        made_in=project,
        made_by=people["technician"],
        method=kind,
        name=SECRET,
    )
    return {"rig_id": rig.pk, "kind": kind}, {}
