"""Asking for a rig to be calibrated from the recording of a calibrator's tone."""

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet

from roadqa.jobs.models import Job
from roadqa.jobs.queue import enqueue
from roadqa.projects.access import Access, is_member
from roadqa.projects.models import Project
from roadqa.results.models import Rig
from roadqa.results.rigs.choosing import rigs_for
from roadqa.results.rigs.saving import can_change
from roadqa.uploads.models import Upload

CALIBRATE_JOB = "calibrate_rig"


def drive_rigs(access: Access) -> QuerySet[Rig]:
    return rigs_for(access.project, access.user).filter(method="drive")


def calibrations_of(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind=CALIBRATE_JOB).order_by("-pk")


def start_calibration(access: Access, rig: Rig, upload: Upload, level_db: float) -> Job:
    if not can_change(access, rig, is_member(access.project, access.user)):
        raise PermissionDenied(f"Only members of {rig.organisation} can calibrate {rig}.")
    payload = {"rig": rig.pk, "upload": upload.pk, "level_db": level_db}
    label = f"Calibrating from {upload.name}"[:255]
    return enqueue(CALIBRATE_JOB, access.project, payload, label=label, user=access.user)
