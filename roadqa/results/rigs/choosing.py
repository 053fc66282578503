"""Which rigs a person may use, and which of them a new file gets."""

import hashlib
import json
from typing import Any

from django.db.models import Q, QuerySet

from roadqa.accounts.models import User
from roadqa.projects.access import is_member
from roadqa.projects.models import Project
from roadqa.results.models import Rig, Submission


def rigs_for(project: Project, user: User | None) -> QuerySet[Rig]:
    """A contractor must not learn of the rigs in the organisation's other projects."""
    rigs = Rig.objects.filter(organisation=project.organisation_id)
    if is_member(project, user):
        return rigs
    return rigs.filter(Q(made_in=project) | Q(pk__in=project.submissions.values("rig")))


def signature_of(submission: Submission) -> str:
    """A method's recogniser may add `rig_signature` to its facts, such as rate and channels."""
    columns = submission.inspection["columns"] if submission.inspection else []
    layout = [[name.casefold() for name in columns], submission.facts.get("rig_signature")]
    return hashlib.sha256(json.dumps(layout).encode()).hexdigest()


def rig_for_new(submission: Submission) -> Rig | None:
    """The one that its sender named as the instrument, or else one saved for such files."""
    rigs = rigs_for(submission.project, submission.created_by).filter(method=submission.method)
    if named := submission.details.get("instrument", "").casefold():
        return next((rig for rig in rigs if rig.name.casefold() == named), None)
    alike = list(rigs.filter(is_automatic=True, signature=signature_of(submission))[:2])
    # Two rigs may share a logger and differ in all else.
    return alike[0] if len(alike) == 1 else None


def rig_settings(submission: Submission) -> dict[str, Any]:
    return submission.rig.settings if submission.rig else {}
