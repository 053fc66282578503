"""What people do to tests after they are recorded. Each act goes into the test's history."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError
from django.db import models, transaction

from roadqa.accounts.models import User
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project, Site, Source, TestPoint
from roadqa.projects.placing import PLACE_FIELDS, settle
from roadqa.results.bulk import in_batches, save_fields
from roadqa.results.claiming import claim_for_sites
from roadqa.results.describing import follow_point
from roadqa.results.history.acts import record_for_tests
from roadqa.results.locating import run_distances
from roadqa.results.measurements import announce, redescribe, relocate, set_state
from roadqa.results.models import Analysis, Change, Test
from roadqa.results.registry import METHODS

DESCRIPTION_FIELDS = (
    "name",
    "tested_on",
    "operator",
    "instrument",
    "purpose",
    "layer",
    "mix",
    "laid_on",
    "remarks",
)
# Each measurement has its own copy of these.
COPIED_FIELDS = {"tested_on", "mix"}
MOVE_FIELDS = (*PLACE_FIELDS, "test_point", "direction", "markers")


def edit_tests(project: Project, tests: Iterable[Test], user: User, **fields: Any) -> None:
    """Sets any of DESCRIPTION_FIELDS."""
    _change(project, tests, user, Change.Action.EDITED, lambda test: _assign(test, fields))


def move_tests(project: Project, tests: Iterable[Test], user: User, **fields: Any) -> None:
    """Sets any of MOVE_FIELDS and works out the rest. Those not named stay as they are.

    With `station_m`, pass `distance_m` to choose between places that share the station.
    """
    sites = list(project.sites.all())
    _change(project, tests, user, Change.Action.MOVED, lambda test: place(test, sites, **fields))


def edit_each(project: Project, fields: Mapping[Test, dict[str, Any]], user: User | None) -> None:
    """As `edit_tests`, with other values for each test."""
    _change(project, fields, user, Change.Action.EDITED, lambda test: _assign(test, fields[test]))


def move_each(project: Project, fields: Mapping[Test, dict[str, Any]], user: User | None) -> None:
    """As `move_tests`, with another place for each test."""
    sites = list(project.sites.all())
    _change(project, fields, user, Change.Action.MOVED, lambda it: place(it, sites, **fields[it]))


def place(test: Test, sites: Sequence[Site], **fields: Any) -> None:
    """The unsaved part of a move. Raises ValidationError where the parts contradict each other."""
    if "station_m" in fields:
        test.distance_m = None
    if "site" in fields and fields["site"] != test.site:
        test.lane, test.markers = None, []
    if test.source == Source.POINT and not {"source", "test_point"} & set(fields):
        # Only the lane or the like was given, so the test now has a place of its own.
        test.source = test.test_point.source if test.test_point else ""
    _assign(test, fields)
    if test.lane and test.lane.carriageway.site_id != test.site_id:
        raise ValidationError({"lane": f"{test.lane} is not a lane of that site."})
    _settle(test, sites)
    if test.shape == Test.Shape.RUN:
        _check_run(test)


def retract_tests(project: Project, tests: Iterable[Test], user: User | None, reason: str) -> None:
    if not reason.strip():
        raise ValidationError({"reason": "Say why, for the record."})
    _restate(project, tests, user, Change.Action.RETRACTED, reason)


def reinstate_tests(project: Project, tests: Iterable[Test], user: User | None) -> None:
    _restate(project, tests, user, Change.Action.REINSTATED, "")


def follow_points(points: Sequence[TestPoint]) -> None:
    """Call after saving test points that moved, holding the project's lock."""
    for batch in in_batches(points):
        resettle(batch[0].project, Test.objects.filter(test_point__in=batch, source=Source.POINT))


def follow_sites(project: Project, sites: Sequence[Site]) -> None:
    """Call after sites are added or changed, holding the project's lock.

    Fixes and clicks keep their coordinates, and typed chainages keep their station.
    """
    resettle(project, claim_for_sites(project, sites))


def resettle(project: Project, chosen: models.QuerySet[Test]) -> None:
    tests, sites = list(_loaded(chosen)), list(project.sites.all())
    for test in tests:
        _settle(test, sites)
    save_fields(tests, MOVE_FIELDS)
    relocate(tests)
    announce(project.pk, tests)


def _settle(test: Test, sites: Sequence[Site]) -> None:
    if test.source == Source.POINT and test.test_point:
        follow_point(test, test.test_point)
    else:
        settle(test, sites)


def _check_run(test: Test) -> None:
    test.direction = test.direction or (test.lane.direction if test.lane else "")
    if test.markers:
        try:
            run_distances(test, np.zeros(1))
        except ValueError as error:
            raise ValidationError({"markers": str(error)}) from error


@transaction.atomic
def _change(
    project: Project,
    chosen: Iterable[Test],
    user: User | None,
    action: Change.Action,
    apply: Callable[[Test], None],
) -> None:
    names = MOVE_FIELDS if action == Change.Action.MOVED else DESCRIPTION_FIELDS
    history = []
    for test in _locked(project, chosen):
        before = _snapshot(test, names)
        apply(test)
        after = _snapshot(test, names)
        if differences := {n: [before[n], after[n]] for n in before if before[n] != after[n]}:
            history.append(Change(test=test, action=action, fields=differences, made_by=user))
    tests = [change.test for change in Change.objects.bulk_create(history)]
    save_fields(tests, names)
    record_for_tests(user, action, [(each.test, _in_words(each)) for each in history])
    if action == Change.Action.MOVED:
        relocate(tests)
        announce(project.pk, tests)
    else:
        # Renaming a long survey need not rewrite its measurements.
        redescribe([each.test for each in history if each.fields.keys() & COPIED_FIELDS])
        untouched = [each.test for each in history if not each.fields.keys() & COPIED_FIELDS]
        announce(project.pk, tests, untouched)


@transaction.atomic
def _restate(
    project: Project, chosen: Iterable[Test], user: User | None, action: Change.Action, reason: str
) -> None:
    old, new = Analysis.State.CURRENT, Analysis.State.RETRACTED
    if action == Change.Action.REINSTATED:
        old, new = new, old
    tests = [
        test for test in _locked(project, chosen) if test.analysis and test.analysis.state == old
    ]
    if action == Change.Action.REINSTATED:
        for name in METHODS.keys() & {test.method for test in tests}:
            METHODS[name].check_reinstating([test for test in tests if test.method == name])
    set_state(tests, new)
    Change.objects.bulk_create(
        Change(test=test, action=action, reason=reason, made_by=user) for test in tests
    )
    said = f"{action.label}: {reason}" if reason else f"{action.label}."
    record_for_tests(user, action, [(test, said) for test in tests])
    announce(project.pk, tests)


def _in_words(change: Change) -> str:
    parts = (
        f"{Test._meta.get_field(name).verbose_name} from {_shown(before)} to {_shown(after)}"  # type: ignore[union-attr]
        for name, (before, after) in change.fields.items()
    )
    return f"Changed {'; '.join(parts)}."


def _shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.9g}"
    return f"“{value}”" if value else "nothing"


def _locked(project: Project, chosen: Iterable[Test]) -> list[Test]:
    """Reads the tests afresh under the lock, so that two people's edits cannot undo each other."""
    ids = [test.pk for test in chosen]
    lock_project(project.pk)
    return [
        test for batch in in_batches(ids) for test in _loaded(project.tests.filter(pk__in=batch))
    ]


def _loaded(tests: models.QuerySet[Test]) -> models.QuerySet[Test]:
    related = ("site", "lane__carriageway", "mix", "test_point__site", "test_point__lane")
    return tests.select_related("analysis").prefetch_related(*related)


def _assign(test: Test, fields: dict[str, Any]) -> None:
    for name, value in fields.items():
        setattr(test, name, value)


def _snapshot(test: Test, names: Sequence[str]) -> dict[str, Any]:
    """Related rows go into the history by name, which outlasts them."""
    values = {name: getattr(test, name) for name in names if name != "place_note"}
    return {n: str(it) if isinstance(it, models.Model) else it for n, it in values.items()}
