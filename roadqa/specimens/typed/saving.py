"""Recording a typed reading, and correcting it."""

import hashlib
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from roadqa.accounts.models import User
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project
from roadqa.results.details import Details
from roadqa.results.editing import place
from roadqa.results.findings import Analysed, Finding, Value
from roadqa.results.models import Test
from roadqa.results.recording import record_typed
from roadqa.results.records.evidence import detailed
from roadqa.results.records.moving import with_point
from roadqa.specimens.typed.reducing import Reading, Reduced, reduce, settings_of
from workers.contract import Outcome
from workers.texture.readings.spec import SPEC


def typed_tests(project: Project) -> QuerySet[Test]:
    return detailed(project).filter(submission=None, method=SPEC.name)


@transaction.atomic
def enter_reading(
    project: Project,
    user: User,
    reading: Reading,
    details: dict[str, Any],
    where: dict[str, Any],
    entry_id: str = "",
) -> tuple[Test, bool]:
    """The flag is False where the same entry came before, as after a double tap on Save.

    `where` is as for `move_test`.
    """
    reduced = _sound(project, reading)
    lock_project(project.pk)
    key = _key(entry_id, reading, details, where)
    if key and (earlier := typed_tests(project).filter(key=key).first()):
        return earlier, False
    test = Test(project=project, key=key, shape=Test.Shape.POINT, **details)
    place(test, list(project.sites.all()), **with_point(project, where))
    return _record(test, user, reduced), True


@transaction.atomic
def correct_reading(test: Test, user: User, reading: Reading) -> None:
    """A new analysis supersedes the old, unless it would say just the same."""
    reduced = _sound(test.project, reading)
    lock_project(test.project_id)
    test = typed_tests(test.project).get(pk=test.pk)
    if test.analysis is None or not test.is_current:
        raise ValidationError("This test is retracted. Reinstate it before you correct it.")
    if (test.analysis.raw, test.analysis.values) != (reduced.raw, reduced.values):
        _record(test, user, reduced)


def _sound(project: Project, reading: Reading) -> Reduced:
    reduced = reduce(reading, settings_of(project))
    reduced.require_sound()
    return reduced


def _key(entry_id: str, *content: dict[str, Any]) -> str:
    """With the content, since the Back button brings an old id to a form filled in anew."""
    said = repr([entry_id, *(sorted(part.items()) for part in content)])
    return hashlib.sha256(said.encode()).hexdigest() if entry_id else ""


def _record(test: Test, user: User, reduced: Reduced) -> Test:
    finding = Finding(
        key=test.key,
        name=str(test.test_point or _kind(reduced)),
        shape=Test.Shape.POINT,
        details=Details(),
        values=reduced.values,
        measurements=[Value(key, value) for key, value in reduced.values.items()],
        raw=reduced.raw,
    )
    analysed = Analysed(SPEC, Outcome(reduced.values), reduced.settings)
    return record_typed(test, user, analysed, finding)


def _kind(reduced: Reduced) -> str:
    if "mtd_mm" not in reduced.values:
        return "Pendulum"
    return "Sand patch" if len(reduced.values) == 1 else "Sand patch and pendulum"
