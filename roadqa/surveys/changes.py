"""What every change to the stack, the record or the plan does."""

import datetime as dt
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from zoneinfo import ZoneInfo

from django.db import transaction
from django.utils import timezone

from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project
from roadqa.results.measurements import announce
from roadqa.surveys.inheriting import inherit_on_sites
from roadqa.surveys.models import WorksVersion

_ON_CHANGE: list[Callable[[int, set[int]], None]] = []


def register_on_works(callback: Callable[[int, set[int]], None]) -> None:
    """It gets the ids of the project and of the changed sites, inside the transaction."""
    _ON_CHANGE.append(callback)


def today(project: Project) -> dt.date:
    return timezone.localdate(timezone=ZoneInfo(project.time_zone))


@contextmanager
def changing_works(project: Project) -> Iterator[set[int]]:
    """Add the id of each site whose layers the block changes, and its tests will follow."""
    with transaction.atomic():
        lock_project(project.pk)
        site_ids: set[int] = set()
        yield site_ids
        if site_ids:
            announce(project.pk, inherit_on_sites(site_ids))
            for callback in _ON_CHANGE:
                callback(project.pk, site_ids)
        WorksVersion.renew(project.pk)
