"""A corrected row takes over what people put right on the test that it replaces."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from roadqa.results.bulk import in_batches
from roadqa.results.editing import MOVE_FIELDS, edit_each, move_each
from roadqa.results.models import Change, Submission, Test
from roadqa.specimens.editions import Match


def keep_amendments(changed: Sequence[Match], earlier: Submission, later: Submission) -> None:
    """Only where the new sheet says what the old one did: its own corrections win."""
    project, user = later.project, later.created_by
    moved, edited = (
        _as_given(earlier, Change.Action.MOVED),
        _as_given(earlier, Change.Action.EDITED),
    )
    amended = set(Change.objects.filter(test__submission=later).values_list("test", flat=True))
    matches = [
        each
        for each in changed
        if (each.earlier.pk in moved or each.earlier.pk in edited) and each.later.pk not in amended
    ]
    tests = _loaded([row.pk for each in matches for row in (each.earlier, each.later)])
    places, details = {}, {}
    for match in matches:
        old, new = tests[match.earlier.pk], tests[match.later.pk]
        if old.pk in moved and match.is_at_same_place:
            places[new] = {name: getattr(old, name) for name in MOVE_FIELDS}
        names = [name for name, it in edited.get(old.pk, {}).items() if _says(new, name, it)]
        if names:
            details[new] = {name: getattr(old, name) for name in names}
    if places:
        move_each(project, places, user)
    if details:
        edit_each(project, details, user)


def _as_given(sheet: Submission, action: Change.Action) -> dict[int, dict[str, Any]]:
    """For each test, what its changed fields held at first."""
    given: dict[int, dict[str, Any]] = defaultdict(dict)
    changes = Change.objects.filter(test__submission=sheet, action=action).order_by("-pk")
    for pk, fields in changes.values_list("test", "fields"):
        given[pk] |= {name: values[0] for name, values in fields.items()}
    return given


def _loaded(ids: Sequence[int]) -> dict[int, Test]:
    tests = Test.objects.prefetch_related("site", "lane__carriageway", "mix", "test_point")
    return {test.pk: test for batch in in_batches(ids) for test in tests.filter(pk__in=batch)}


def _says(test: Test, name: str, given: Any) -> bool:
    """A row that leaves a field blank corrects nothing there."""
    stated = test.stated(name)
    return not stated or str(stated) == given
