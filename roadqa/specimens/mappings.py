"""A table's column mapping is proposed, confirmed once, and remembered."""

from typing import Any

from roadqa.projects.models import Project
from roadqa.results.models import OwnQuantity, Submission
from roadqa.specimens.models import ColumnMapping
from workers.refusals import NeedsAnswer
from workers.texture.readings.columns import signature


def own_quantities(project: Project) -> list[dict[str, Any]]:
    own = OwnQuantity.objects.filter(organisation=project.organisation_id)
    return [dict(each) for each in own.values("key", "label", "unit")]


def columns_of(submission: Submission) -> list[str]:
    return submission.inspection["columns"] if submission.inspection else []


def remembered_mapping(submission: Submission) -> dict[str, str] | None:
    stored = ColumnMapping.objects.filter(
        organisation=submission.project.organisation_id,
        signature=signature(columns_of(submission)),
    ).first()
    return stored.mapping if stored else None


def require_mapping(submission: Submission) -> dict[str, str] | None:
    """None stands for the proposal. A file with no columns is left to its reader to refuse."""
    mapping = remembered_mapping(submission)
    is_settled = mapping or submission.accept_proposals or "mapping" in submission.settings
    if columns_of(submission) and not is_settled:
        raise NeedsAnswer(
            "confirm_mapping",
            f"Check what each column of {submission.name} holds. Tables with the same headings "
            "will then be read without asking.",
            setting="mapping",
        )
    return mapping


def remember_mapping(submission: Submission) -> None:
    """Called once a mapping has given results, so that one which cannot is never remembered."""
    mapping = submission.settings.get("mapping")
    if isinstance(mapping, dict) and columns_of(submission):
        ColumnMapping.objects.update_or_create(
            organisation=submission.project.organisation,
            signature=signature(columns_of(submission)),
            defaults={"mapping": mapping},
        )
