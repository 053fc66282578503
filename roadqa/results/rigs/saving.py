"""Every write to rigs. Analyses keep their own copy of the settings, so none is changed by one."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction

from roadqa.accounts.locking import lock_organisation
from roadqa.projects.access import Access, is_member
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Role
from roadqa.results.models import Rig, Submission
from roadqa.results.registry import METHODS, Method
from roadqa.results.rigs.choosing import rig_settings, signature_of
from roadqa.results.submitting import resubmit
from workers.refusals import Refusal

MOST_RIGS = 500


def methods_with_rigs() -> dict[str, Method]:
    return {name: method for name, method in METHODS.items() if method.rig_settings}


def can_change(access: Access, rig: Rig, is_a_member: bool) -> bool:
    return access.can_record and (is_a_member or rig.made_by_id == access.user.pk)


@transaction.atomic
def add_rig(access: Access, method: str, **fields: Any) -> Rig:
    access.require(Role.TECHNICIAN)
    organisation = lock_organisation(access.project.organisation_id)
    if organisation.rigs.count() >= MOST_RIGS:
        raise Refusal("too_many", f"There are {MOST_RIGS} rigs. Delete one first.")
    if method not in methods_with_rigs():
        raise Refusal("no_rig", f"Rigs are for these methods: {', '.join(methods_with_rigs())}.")
    owner = {"organisation": organisation, "made_in": access.project, "made_by": access.user}
    return _checked_and_saved(Rig(method=method, **owner, **fields))


@transaction.atomic
def edit_rig(access: Access, rig: Rig, **fields: Any) -> Rig:
    _require_rights(access, rig)
    lock_organisation(access.project.organisation_id)
    for name, value in fields.items():
        setattr(rig, name, value)
    return _checked_and_saved(rig)


@transaction.atomic
def delete_rig(access: Access, rig: Rig) -> None:
    """Its files take its settings as their own, so that a rerun still gives the same result."""
    _require_rights(access, rig)
    submissions = list(rig.submissions.all())
    for submission in submissions:
        submission.settings = rig.settings | submission.settings
    Submission.objects.bulk_update(submissions, ["settings"], batch_size=500)
    rig.delete()


@transaction.atomic
def save_rig(access: Access, submission: Submission, name: str, is_automatic: bool = True) -> Rig:
    """A new rig from what this file was read with, whether that was given or inferred."""
    if not name.strip():
        raise Refusal("no_name", "Give the rig a name.")
    lock_project(submission.project_id)
    submission.refresh_from_db()
    inferred = submission.result["inferred"] if submission.result else {}
    used = inferred | rig_settings(submission) | submission.settings
    held = METHODS[submission.method].rig_settings if submission.method else ()
    submission.rig = add_rig(
        access,
        submission.method,
        name=name,
        settings={key: used[key] for key in held if key in used},
        signature=signature_of(submission),
        is_automatic=is_automatic,
    )
    submission.settings = {key: it for key, it in submission.settings.items() if key not in held}
    submission.save(update_fields=["rig", "settings"])
    return submission.rig


@transaction.atomic
def use_rig(access: Access, submission: Submission, rig: Rig | None) -> None:
    """Analyses the file again. The rig's settings replace any that were given with it."""
    access.require(Role.TECHNICIAN)
    if rig and rig.method != submission.method:
        raise Refusal("wrong_rig", f"{rig} is a rig for another kind of file. Choose another.")
    lock_project(submission.project_id)
    Submission.objects.filter(pk=submission.pk).update(rig=rig)
    resubmit(submission, access.user, settings=dict.fromkeys(rig.settings if rig else ()))


def _require_rights(access: Access, rig: Rig) -> None:
    if not can_change(access, rig, is_member(access.project, access.user)):
        raise PermissionDenied(
            f"All projects of {rig.organisation} share {rig}, so only its members and the person "
            "who saved it can change it."
        )


def _checked_and_saved(rig: Rig) -> Rig:
    rig.name = rig.name.strip()
    others = rig.organisation.rigs.filter(method=rig.method).exclude(pk=rig.pk)
    if rig.name.casefold() in map(str.casefold, others.values_list("name", flat=True)):
        raise ValidationError({"name": "Another rig has this name. Give a different one."})
    rig.settings = _checked_settings(METHODS[rig.method], rig.settings)
    rig.clean_fields(exclude=["settings", "made_in", "made_by"])
    rig.save()
    return rig


def _checked_settings(method: Method, given: Mapping[str, Any]) -> dict[str, Any]:
    stated = {name: value for name, value in given.items() if value is not None}
    if strangers := sorted(stated.keys() - set(method.rig_settings)):
        held = ", ".join(method.rig_settings)
        raise Refusal("bad_setting", f"A rig does not hold {strangers[0]}. It holds: {held}.")
    return method.spec.parse_settings(stated).model_dump(mode="json", include=set(stated))
