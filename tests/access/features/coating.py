from roadqa.coating import bare, recording
from tests.access.rules import MANAGER, NOBODY, TECHNICIAN, VIEWER
from tests.access.world import SECRET, for_routes
from tests.coating.trays import confirmed, photographed, photos, stored
from tests.fixtures.jobs import run_waiting_jobs

RULES = [
    (VIEWER, MANAGER, "coating coating-stage coating-results coating-compare coating-grades"),
    (VIEWER, MANAGER, "coating-validation api-coating-validation api-coating-settings"),
    (VIEWER, MANAGER, "api-coating-trees"),
    (VIEWER, NOBODY, "api-coating-photo api-coating-map"),
    (VIEWER, TECHNICIAN, "coating-tray api-coating-trays api-coating-tray api-coating-review"),
    (VIEWER, TECHNICIAN, "api-coating-results api-coating-bare-photos api-coating-bare-photo"),
    (TECHNICIAN, TECHNICIAN, "coating-new coating-describe coating-show coating-withdraw"),
    (TECHNICIAN, TECHNICIAN, "coating-bare-remove api-coating-photos api-coating-estimates"),
    (TECHNICIAN, TECHNICIAN, "api-coating-withdraw api-coating-show api-coating-corrections"),
    (TECHNICIAN, TECHNICIAN, "api-coating-undo api-coating-redo api-coating-confirm"),
    (TECHNICIAN, TECHNICIAN, "api-coating-retrain api-coating-adopt"),
]


def add(project, people, send):
    user = people["technician"]
    tray = confirmed(photographed(project, user, 1, {"aggregate": SECRET}), user)
    estimate = recording.add_estimate(tray, user, SECRET, 50)
    [(upload, name)] = stored(project, user, photos(9, bare=1))
    photo = bare.keep_bare_photo(project, user, f"{SECRET} rock", "", upload, name)
    run_waiting_jobs()
    special = for_routes("coating-bare-remove api-coating-bare-photo", photo_id=photo.pk)
    special |= for_routes("api-coating-map", layer="corrected")
    return {"tray_id": tray.pk, "estimate_id": estimate.pk}, special
