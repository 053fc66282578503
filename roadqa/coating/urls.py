from django.urls import include, path

from roadqa.coating.api import laboratory, results, review, trays
from roadqa.coating.pages import checking, overview, rolled_up, tray

COATING = "projects/<int:project_id>/coating/"
TRAY = "trays/<int:tray_id>/"
WITHDRAW = f"{TRAY}estimates/<int:estimate_id>/withdraw/"

_PAGES = [
    ("", overview.trays, ""),
    ("bare-photos/<int:photo_id>/remove/", overview.remove_bare_photo, "-bare-remove"),
    ("new/", tray.new, "-new"),
    ("describe/", tray.describe, "-describe"),
    (TRAY, tray.page, "-tray"),
    (f"{TRAY}stage/", tray.stage, "-stage"),
    (f"{TRAY}show/", tray.show, "-show"),
    (WITHDRAW, tray.withdraw, "-withdraw"),
    ("results/", rolled_up.results, "-results"),
    ("results/compare/", rolled_up.compare, "-compare"),
    ("grades/", checking.grades, "-grades"),
    ("validation/", checking.validation, "-validation"),
]
_VIEWS = [
    ("trays/", trays.Trays, "trays"),
    (TRAY, trays.OneTray, "tray"),
    (f"{TRAY}photos/", trays.Photos, "photos"),
    (f"{TRAY}estimates/", trays.Estimates, "estimates"),
    (WITHDRAW, trays.Withdraw, "withdraw"),
    (f"{TRAY}show/", trays.Show, "show"),
    (f"{TRAY}photo.jpg", review.Photo, "photo"),
    (f"{TRAY}maps/<slug:layer>.png", review.Map, "map"),
    (f"{TRAY}review/", review.Standing, "review"),
    (f"{TRAY}review/corrections/", review.Corrections, "corrections"),
    (f"{TRAY}review/undo/", review.Undo, "undo"),
    (f"{TRAY}review/redo/", review.Redo, "redo"),
    (f"{TRAY}review/confirm/", review.Confirm, "confirm"),
    (f"{TRAY}review/retrain/", review.Retrain, "retrain"),
    (f"{TRAY}review/adopt/", review.Adopt, "adopt"),
    ("results/", results.Results, "results"),
    ("validation/", results.Agreement, "validation"),
    ("settings/", laboratory.Settings, "settings"),
    ("bare-photos/", laboratory.BarePhotos, "bare-photos"),
    ("bare-photos/<int:photo_id>/", laboratory.OneBarePhoto, "bare-photo"),
    ("grade-trees/", laboratory.Trees, "trees"),
]

_pages = [path(route, view, name=f"coating{name}") for route, view, name in _PAGES]
_api = [path(route, view.as_view(), name=f"api-coating-{name}") for route, view, name in _VIEWS]
pages = [path(COATING, include(_pages))]
api = [path(COATING, include(_api))]
