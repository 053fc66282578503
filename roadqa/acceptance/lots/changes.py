"""What every change that may move a verdict does."""

import hashlib
import uuid
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from roadqa.acceptance.models import Lot, LotsVersion
from roadqa.jobs.events import publish
from roadqa.projects.access import Access
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Mix, Project, Role
from roadqa.results.history.acts import record_act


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
    ids = list(project_ids)
    parts: dict[Any, list[Any]] = defaultdict(list)
    for pk, *facts in (
        *Project.objects.filter(pk__in=ids).values_list("pk", "units", "needs_approval"),
        *LotsVersion.objects.filter(project__in=ids).values_list("project", "token"),
        *Mix.objects.filter(project__in=ids).order_by("pk").values_list("project", "laid_on"),
    ):
        parts[pk].append(facts)
    return {pk: hashlib.sha256(repr(facts).encode()).hexdigest() for pk, facts in parts.items()}


def record(access: Access, kind: str, words: str, lot: Lot | None = None) -> None:
    record_act(access.project, access.user, kind, words, about=lot.name if lot else "")
