from tests.access.rules import MANAGER, NOBODY, TECHNICIAN, VIEWER
from tests.access.world import SECRET, for_routes
from tests.drives import roads

RULES = [
    (VIEWER, NOBODY, "drives drive-comparison"),
    (VIEWER, TECHNICIAN, "drive surface-classes api-surface-classes api-drives api-drive"),
    (VIEWER, TECHNICIAN, "api-drive-file api-drive-labels api-drive-comparison"),
    (TECHNICIAN, TECHNICIAN, "surface-presets api-surface-presets api-drive-track"),
    (TECHNICIAN, TECHNICIAN, "api-drive-mix-labels api-drive-calibrations"),
    (VIEWER, MANAGER, "drive-validation api-drive-validation"),
    (MANAGER, MANAGER, "surface-class surface-class-delete api-surface-class"),
]


def add(project, people, send):
    settings = {"start_chainage_m": 0, "end_chainage_m": 100}
    sound = roads.sound(0, ("Snow",), 100)
    drive = send(f"{SECRET}.wav", sound, settings=settings, details={"site": SECRET})
    surface = project.organisation.surface_classes.create(name=SECRET, colour="#000000")
    special = for_routes("drive-comparison api-drive-comparison", test_id=drive.tests.get().pk)
    special |= for_routes("api-drive-file", name="trace.json")
    return {"drive_id": drive.pk, "class_id": surface.pk}, special
