"""Tells which of the values that are paired have changed, so that the rest are not read again."""

from functools import lru_cache
from typing import Any

from django.db.models import Count, Max, QuerySet

from roadqa.projects.models import Project
from roadqa.results.models import Block, Change
from roadqa.results.rollup.cells import EXACT
from roadqa.results.rollup.summaries import revision_of
from roadqa.web.prepared import fetched, prepared
from workers.texture.quantities import BPN, BPN20, F8, MPD, MTD


def revision_for_pairs(project: Project) -> str:
    """A test's new name, layer or laying date changes no measurement, but may change a pair."""
    return f"{revision_of(project)} {_last_edit(project)}"


def stamp_of(project: Project, revision: str, *quantities: str, method: str = "") -> str:
    """Changes with these values and their tests, and seldom with others."""
    edit, layers = _layers(project, revision)
    own = sorted(each for each in layers if each[0] in quantities and method in ("", each[1]))
    return repr((project.created_at, own and edit, own))


@lru_cache(maxsize=32)
def _layers(project: Project, revision: str) -> tuple[int | None, list[tuple[Any, ...]]]:
    return _last_edit(project), fetched(_newest_blocks(project.pk))


@prepared
def _newest_blocks(project_id: int) -> QuerySet[Block, Any]:
    """Ids are never reused, so any change gives a new highest id or a smaller count."""
    keys = [each.key for each in (BPN, BPN20, F8, MPD, MTD)]
    exact = Block.objects.filter(project=project_id, quantity__in=keys, first_level=EXACT)
    return exact.values_list("quantity", "method").annotate(Max("pk"), Count("pk"))


def _last_edit(project: Project) -> int | None:
    """It is quick to see that nobody has edited anything, and slow to search one project."""
    return _last_edit_among(project.pk, _last_edit_anywhere.first())


@prepared
def _last_edit_anywhere() -> QuerySet[Change, Any]:
    return Change.objects.values_list("pk", "made_at")[:1]


@lru_cache(maxsize=64)
def _last_edit_among(project_id: int, newest: object) -> int | None:
    return Change.objects.filter(test__project=project_id).values_list("pk", flat=True).first()
