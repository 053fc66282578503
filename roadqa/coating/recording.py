"""The test record: making one, describing it, giving it photos, and operators' estimates."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from roadqa.accounts.models import User
from roadqa.coating.bare import read_again
from roadqa.coating.models import BlindEntry, Estimate, Tray
from roadqa.coating.models.tray import RECORD_FIELDS, name_key
from roadqa.coating.publishing import KEY, SPEC, announce_tray, findings_of, locked, publish_tray
from roadqa.jobs.events import publish
from roadqa.jobs.queue import cancel
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project
from roadqa.results.editing import DESCRIPTION_FIELDS, edit_tests
from roadqa.results.history.acts import record_for_tests
from roadqa.results.models import Change, SubmissionFile, Test
from roadqa.results.recording import record_typed
from roadqa.results.submitting import submit
from roadqa.uploads.models import Upload
from workers.refusals import Refusal

MOST_ESTIMATES = 50


def blind_operators(project: Project) -> int:
    entry = BlindEntry.objects.filter(project=project).first()
    return entry.operators if entry else 0


def set_blind_operators(project: Project, operators: int) -> None:
    """For photos added from now on."""
    BlindEntry.objects.update_or_create(project=project, defaults={"operators": operators})


@transaction.atomic
def record_tray(project: Project, user: User, said: Mapping[str, Any], held_for: int) -> Tray:
    """A test with no photo yet. `said` holds any of RECORD_FIELDS and DESCRIPTION_FIELDS."""
    tray = Tray(project=project, was_typed=True, held_for=held_for, **_among(said, RECORD_FIELDS))
    tray.series = tray.series_key()
    test = Test(project=project, key=KEY, **_among(said, DESCRIPTION_FIELDS))
    test.name = test.name or _name(tray)
    tray.test = record_typed(test, user, *findings_of(tray, []))
    tray.save()
    return tray


@transaction.atomic
def describe_trays(trays: Sequence[Tray], user: User, said: Mapping[str, Any]) -> None:
    """A tray whose aggregate changes is read again, if its bare photo or validation may differ."""
    if not trays:
        return
    project, trays = trays[0].project, [locked(tray) for tray in trays]
    with_bare_photo = set(project.bare_photos.values_list("key", flat=True))
    for tray in trays:
        aggregate = tray.aggregate_key
        _describe(tray, user, _among(said, RECORD_FIELDS))
        keys = {aggregate, tray.aggregate_key}
        is_validated = tray.automatic is not None and tray.automatic.validation_id is not None
        if len(keys) > 1 and (keys & with_bare_photo or is_validated):
            read_again([tray], user)
    edit_tests(project, [tray.test for tray in trays], user, **_among(said, DESCRIPTION_FIELDS))
    publish(project.pk, "results", tests=[tray.pk for tray in trays][:100])


@transaction.atomic
def add_photos(tray: Tray, user: User, files: Sequence[tuple[Upload, str]]) -> None:
    """To a test that has no result from photos. They replace any that were refused."""
    tray = locked(tray)
    if tray.automatic:
        raise Refusal("has_photos", f"{tray} has its photos. Record another test for these.")
    _refuse_counting_twice(tray, files)
    earlier = tray.test.submission
    submission, _ = submit(tray.project, user, files, method=SPEC.name)
    Test.objects.filter(pk=tray.pk).update(submission=submission)
    if earlier and earlier != submission and earlier.job:
        cancel(earlier.job)
    announce_tray(tray)


@transaction.atomic
def add_estimate(
    tray: Tray, user: User, operator: str, coverage_pct: float | None = None, rating: str = ""
) -> Estimate:
    tray = locked(tray)
    scale = tray.followed.scale
    _check_estimate(tray, operator, coverage_pct, rating)
    estimate = tray.estimates.create(
        operator=operator,
        coverage_pct=coverage_pct,
        scale=scale.key,
        rating=rating,
        is_blind=tray.shown_at is None,
        made_by=user,
    )
    if len(tray.standing_estimates) >= tray.held_for:
        _release(tray)
    publish_tray(tray, user)
    return estimate


@transaction.atomic
def withdraw_estimate(estimate: Estimate, user: User) -> None:
    tray = locked(estimate.tray)
    standing = tray.estimates.filter(pk=estimate.pk, withdrawn_at=None)
    if standing.update(withdrawn_at=timezone.now(), withdrawn_by=user):
        _note(tray, user, f"The estimate by {estimate.operator} was withdrawn.")
        publish_tray(tray, user)


@transaction.atomic
def show_figures(tray: Tray, user: User) -> None:
    """Without waiting for the remaining estimates."""
    tray = locked(tray)
    if tray.is_held:
        given = f"{len(tray.standing_estimates)} of {tray.held_for}"
        _note(tray, user, f"Blind entry was ended with {given} estimates given.")
        _release(tray)
        publish_tray(tray, user)


def _name(tray: Tray) -> str:
    stone = tray.sample or " + ".join(filter(None, (tray.aggregate, tray.additive)))
    bottle = f"bottle {tray.bottle}" if tray.bottle else ""
    return ", ".join(filter(None, (stone or "Coating test", bottle, tray.time)))[:255]


def _release(tray: Tray) -> None:
    tray.held_for = 0
    if tray.automatic and tray.shown_at is None:
        tray.shown_at = timezone.now()
    tray.save(update_fields=["held_for", "shown_at"])


def _check_estimate(tray: Tray, operator: str, coverage_pct: float | None, rating: str) -> None:
    ratings = tray.followed.scale.ratings
    if coverage_pct is None and not rating:
        raise ValidationError({"coverage_pct": "Give the coverage that you see."})
    if rating and rating not in ratings:
        known = f"Choose from: {', '.join(ratings)}." if ratings else "Give the coverage alone."
        raise ValidationError({"rating": f"That is not on this procedure's scale. {known}"})
    if name_key(operator) in {name_key(each.operator) for each in tray.standing_estimates}:
        fault = f"{operator} has given an estimate. To change it, withdraw that one first."
        raise ValidationError({"operator": fault})
    if tray.estimates.count() >= MOST_ESTIMATES:
        raise Refusal("too_many", f"A tray takes {MOST_ESTIMATES} estimates. Record another test.")


def _refuse_counting_twice(tray: Tray, files: Sequence[tuple[Upload, str]]) -> None:
    """Otherwise one tray would be two tests, and the other might show the figure."""
    lock_project(tray.project_id)
    sent = SubmissionFile.objects.filter(upload__in=[upload for upload, _ in files])
    others = tray.project.tests.filter(submission__in=sent.values("submission")).exclude(pk=tray.pk)
    if other := others.first():
        raise Refusal(
            "photo_in_use", f"That photo is already the test “{other}”. Describe that one instead."
        )


def _describe(tray: Tray, user: User, said: dict[str, Any]) -> None:
    changed = {n: [getattr(tray, n), it] for n, it in said.items() if getattr(tray, n) != it}
    if not changed:
        return
    for name, value in said.items():
        setattr(tray, name, value)
    tray.series = tray.series_key()
    tray.save(update_fields=[*said, "series"])
    lines = (_line(name, *values) for name, values in changed.items())
    _note(tray, user, " ".join(lines), changed)


def _line(name: str, before: Any, after: Any) -> str:
    field: Any = Tray._meta.get_field(name)
    then, now = (dict(field.flatchoices).get(it, it) for it in (before, after))
    was = "" if then in ("", None) else f", was {then}"
    label = f"{field.verbose_name[0].upper()}{field.verbose_name[1:]}"
    return f"{label}: {'none' if now in ('', None) else now}{was}."


def _note(tray: Tray, user: User, reason: str, fields: dict[str, Any] | None = None) -> None:
    action = Change.Action.EDITED
    tray.test.history.create(action=action, reason=reason, fields=fields or {}, made_by=user)
    record_for_tests(user, action, [(tray.test, reason)])


def _among(said: Mapping[str, Any], names: Sequence[str]) -> dict[str, Any]:
    return {name: said[name] for name in names if name in said}
