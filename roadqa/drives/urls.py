from django.urls import path

from roadqa.drives import api as endpoints
from roadqa.drives import pages as views

DRIVES = "projects/<int:project_id>/drives/"
DRIVE = f"{DRIVES}<int:drive_id>/"
COMPARISON = f"{DRIVES}legs/<int:test_id>/comparison/"
CLASSES = f"{DRIVES}classes/"
CLASS = f"{CLASSES}<int:class_id>/"

pages = [
    path(DRIVES, views.drives, name="drives"),
    path(DRIVE, views.drive, name="drive"),
    path(COMPARISON, views.comparison, name="drive-comparison"),
    path(CLASSES, views.classes, name="surface-classes"),
    path(f"{CLASSES}presets/", views.presets, name="surface-presets"),
    path(CLASS, views.edit_class, name="surface-class"),
    path(f"{CLASS}delete/", views.delete_class, name="surface-class-delete"),
    path(f"{DRIVES}validation/", views.validation, name="drive-validation"),
]
api = [
    path(DRIVES, endpoints.Drives.as_view(), name="api-drives"),
    path(DRIVE, endpoints.OneDrive.as_view(), name="api-drive"),
    path(f"{DRIVE}files/<str:name>", endpoints.File.as_view(), name="api-drive-file"),
    path(f"{DRIVE}track/", endpoints.Track.as_view(), name="api-drive-track"),
    path(f"{DRIVE}labels/", endpoints.Labels.as_view(), name="api-drive-labels"),
    path(f"{DRIVE}labels/mixes/", endpoints.MixLabels.as_view(), name="api-drive-mix-labels"),
    path(COMPARISON, endpoints.Comparison.as_view(), name="api-drive-comparison"),
    path(f"{DRIVES}calibrations/", endpoints.Calibrations.as_view(), name="api-drive-calibrations"),
    path(CLASSES, endpoints.Classes.as_view(), name="api-surface-classes"),
    path(f"{CLASSES}presets/", endpoints.Presets.as_view(), name="api-surface-presets"),
    path(CLASS, endpoints.OneClass.as_view(), name="api-surface-class"),
    path(f"{DRIVES}validation/", endpoints.Validation.as_view(), name="api-drive-validation"),
]
