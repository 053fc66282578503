"""What a drive takes from its rig."""

from roadqa.results.models import Submission
from roadqa.results.rigs.choosing import rig_settings
from workers.acoustics.spec import RIG_SETTINGS, RigSettings


def rig_identity(submission: Submission) -> str:
    """It outlasts a new name or calibration, as a model's knowledge of the rig does."""
    saved = submission.rig and f"rig {submission.rig.organisation_id}-{submission.rig.pk}"
    return submission.settings.get("rig") or saved or ""


def rig_of(submission: Submission) -> RigSettings:
    given = rig_settings(submission) | submission.settings
    return RigSettings.model_construct(**{it: given[it] for it in RIG_SETTINGS if it in given})
