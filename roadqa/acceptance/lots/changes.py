"""What every change that may move a verdict does."""

import hashlib
import uuid
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery

from roadqa.acceptance.models import Lot, LotsVersion
from roadqa.jobs.events import publish
from roadqa.projects.access import Access
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project, Role
from roadqa.results.history.acts import record_act
from roadqa.web.prepared import prepared


def locked_by_manager(access: Access) -> Project:
    access.require(Role.MANAGER)
    lock_project(access.project.pk)
    return access.project


def outdate(project_id: int) -> None:
    LotsVersion.objects.update_or_create(project_id=project_id, defaults={"token": uuid.uuid4()})
    publish(project_id, "lots")
    # Verdicts and limits are drawn with the results.
    publish(project_id, "results", tests=[])


def stamps_of(project_ids: Iterable[int]) -> dict[int, str]:
    """A stamp changes whenever one of the project's verdicts might."""
    parts: dict[Any, list[Any]] = defaultdict(list)
    for pk, *facts in _stamp_facts.rows(*project_ids):
        parts[pk].append(facts)
    return {pk: hashlib.sha256(repr(facts).encode()).hexdigest() for pk, facts in parts.items()}


@prepared
def _stamp_facts(*project_ids: int) -> QuerySet[Project, Any]:
    token = Subquery(LotsVersion.objects.filter(project=OuterRef("pk")).values("token"))
    projects = Project.objects.filter(pk__in=project_ids).order_by("mixes__pk")
    return projects.values_list("pk", "units", "needs_approval", token, "mixes__laid_on")


def record(access: Access, kind: str, words: str, lot: Lot | None = None) -> None:
    record_act(access.project, access.user, kind, words, about=lot.name if lot else "")
