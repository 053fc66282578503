"""A table's column mapping is proposed, confirmed once, and remembered."""

from collections.abc import Sequence
from typing import Any

from roadqa.jobs.queue import retry
from roadqa.projects.models import Project
from roadqa.results.models import OwnQuantity, Submission
from roadqa.specimens.models import ColumnMapping
from workers.refusals import NeedsAnswer
from workers.texture.readings.columns import IGNORE, signature
from workers.texture.readings.vocabulary import role_of

# Answers about how a table is written, which hold for the next with the same headings.
LAYOUT_SETTINGS = (
    *("chainage_unit", "offset_unit", "depth_unit", "diameter_unit", "volume_unit"),
    *("temperature_unit", "date_order", "row_holds"),
)
# Answers that may differ from sheet to sheet. The last is only proposed.
SHEET_SETTINGS = ("volume_ml", "quantity")


def own_quantities(project: Project) -> list[dict[str, Any]]:
    own = OwnQuantity.objects.filter(organisation=project.organisation_id)
    return [dict(each) for each in own.values("key", "label", "unit")]


def columns_of(submission: Submission) -> list[str]:
    return submission.inspection["columns"] if submission.inspection else []


def remembered_mapping(submission: Submission) -> dict[str, str] | None:
    return _stored(submission).mapping or None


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
    mapping, stored = submission.settings.get("mapping"), _stored(submission)
    if isinstance(mapping, dict) and columns_of(submission):
        stored.mapping = _choices_in(mapping, submission.project)
    if stored.mapping:
        stored.answers |= _among(submission.settings, (*LAYOUT_SETTINGS, *SHEET_SETTINGS))
        stored.save()
        _release_waiting(submission)


def layout_answers(submission: Submission) -> dict[str, Any]:
    return _among(_stored(submission).answers, LAYOUT_SETTINGS)


def proposed_answers(submissions: Sequence[Submission]) -> dict[int, dict[str, Any]]:
    """For each of one project's submissions, what was answered last time, to be confirmed."""
    signatures = {each.pk: signature(columns_of(each)) for each in submissions}
    stored = ColumnMapping.objects.filter(
        organisation__projects__in={each.project_id for each in submissions},
        signature__in=set(signatures.values()),
    )
    answers = dict(stored.values_list("signature", "answers"))
    return {pk: answers.get(headings, {}) for pk, headings in signatures.items()}


def _stored(submission: Submission) -> ColumnMapping:
    """Unsaved and empty for headings that were never confirmed."""
    key = {
        "organisation_id": submission.project.organisation_id,
        "signature": signature(columns_of(submission)),
    }
    return ColumnMapping.objects.filter(**key).first() or ColumnMapping(**key, mapping={})


def _choices_in(mapping: dict[str, str], project: Project) -> dict[str, str]:
    """A column that meant nothing yet is not held out of a quantity that is defined later."""
    own = own_quantities(project)
    return {name: role for name, role in mapping.items() if role != IGNORE or role_of(name, own)}


def _among(settings: dict[str, Any], names: Sequence[str]) -> dict[str, Any]:
    return {name: settings[name] for name in names if name in settings}


def _release_waiting(confirmed: Submission) -> None:
    headings = signature(columns_of(confirmed))
    waiting = confirmed.project.submissions.filter(job__problem__code="confirm_mapping")
    for other in waiting.select_related("job").order_by("pk"):
        if other.job and signature(columns_of(other)) == headings:
            retry(other.job)
