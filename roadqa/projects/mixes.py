"""A project's mixes."""

from typing import Any

from django.db import transaction
from django.db.models import ProtectedError, RestrictedError

from roadqa.projects.announcing import settings_changed
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Mix
from workers.refusals import Refusal


@transaction.atomic
def save_mix(mix: Mix, **fields: Any) -> Mix:
    # Two requests must not both find the same name free.
    lock_project(mix.project_id)
    for name, value in fields.items():
        setattr(mix, name, value)
    mix.full_clean()
    is_edit = mix.pk is not None
    mix.save()
    if is_edit:
        settings_changed(mix.project_id)
    return mix


def delete_mix(mix: Mix) -> None:
    try:
        mix.delete()
    except (RestrictedError, ProtectedError) as error:
        raise Refusal(
            "mix_in_use",
            f"“{mix}” cannot be deleted while tests, layers, paving, lots or limits use it. Give "
            "them another mix first, or rename this one.",
        ) from error
