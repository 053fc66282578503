"""An organisation's classes of surface, and every write to them."""

from collections.abc import Iterable
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from roadqa.accounts.locking import lock_organisation
from roadqa.accounts.models import Organisation
from roadqa.drives.models import Drive, SurfaceClass
from roadqa.jobs.events import publish
from roadqa.projects.access import Access
from roadqa.projects.locking import lock_project
from roadqa.projects.models import Project, Role
from roadqa.results.classes import UNKNOWN_COLOUR, ClassLook, colour_at
from roadqa.training.rights import require_model_manager
from workers.acoustics.classifier.labels import UNKNOWN
from workers.contract import Quantity
from workers.refusals import Refusal

SURFACE = Quantity(
    "surface_class", "Surface, from tyre noise", "Surface", "", 0, family="Surface", is_class=True
)
UNKNOWN_ID = 0
MOST_CLASSES = 300
NAME_LENGTH = 100
# Typical coefficients of friction, from wet to dry (Noon, 1994).
PRESETS = {
    "Asphalt": (0.50, 0.65),
    "Concrete": (0.60, 0.75),
    "Gravel": (0.35, 0.35),
    "Snow": (0.20, 0.25),
    "Ice": (0.10, 0.15),
}


def classes_in(project: Project) -> list[SurfaceClass]:
    return list(SurfaceClass.objects.filter(organisation=project.organisation_id))


def looks_of(project: Project) -> dict[int, ClassLook]:
    own = {each.pk: ClassLook(each.name, each.colour) for each in classes_in(project)}
    return own | {UNKNOWN_ID: ClassLook("Unknown", UNKNOWN_COLOUR)}


@transaction.atomic
def add_class(access: Access, **fields: Any) -> SurfaceClass:
    access.require(Role.TECHNICIAN)
    _lock(access.project)
    return _added(access.project.organisation, **fields)


@transaction.atomic
def add_presets(access: Access) -> None:
    access.require(Role.TECHNICIAN)
    _lock(access.project)
    known = classes_by_name(access.project.organisation)
    for name, (low, high) in PRESETS.items():
        if name.casefold() not in known:
            _added(access.project.organisation, name=name, friction_low=low, friction_high=high)


@transaction.atomic
def edit_class(access: Access, surface: SurfaceClass, **fields: Any) -> SurfaceClass:
    require_model_manager(access)
    _lock(access.project)
    surface.refresh_from_db()
    surface.former_names = sorted({*surface.former_names, surface.name})
    for name, value in fields.items():
        setattr(surface, name, value)
    publish(access.project.pk, "results", tests=[])
    return _checked_and_saved(surface)


@transaction.atomic
def delete_class(access: Access, surface: SurfaceClass) -> None:
    require_model_manager(access)
    _lock(access.project)
    drives = Drive.objects.filter(submission__project__organisation=surface.organisation_id)
    rows = drives.values_list("segment_rows", flat=True).iterator(10)
    if surface.labels.exists() or any(it["surface"] == surface.pk for row in rows for it in row):
        raise Refusal("in_use", f"Some drives are labelled or classified as {surface}. Rename it.")
    surface.delete()


def classes_named(organisation: Organisation, names: Iterable[str]) -> dict[str, SurfaceClass]:
    """Adds those that are new, as a mix's or an imported model's may be. Needs a transaction."""
    lock_organisation(organisation.pk)
    known, found = classes_by_name(organisation), {}
    for name in sorted(set(names)):
        short = name.strip()[:NAME_LENGTH].strip()
        if short.casefold() not in known:
            known[short.casefold()] = _added(organisation, name=short)
        found[name] = known[short.casefold()]
    return found


def _lock(project: Project) -> None:
    lock_project(project.pk)
    lock_organisation(project.organisation_id)


def classes_by_name(organisation: Organisation) -> dict[str, SurfaceClass]:
    classes = organisation.surface_classes.all()
    return {name.casefold(): each for each in classes for name in (*each.former_names, each.name)}


def _added(organisation: Organisation, colour: str = "", **fields: Any) -> SurfaceClass:
    if (count := organisation.surface_classes.count()) >= MOST_CLASSES:
        raise Refusal("too_many", f"There are {MOST_CLASSES} classes. Delete one first.")
    colour = colour or colour_at(count)
    return _checked_and_saved(SurfaceClass(organisation=organisation, colour=colour, **fields))


def _checked_and_saved(surface: SurfaceClass) -> SurfaceClass:
    surface.name = surface.name.strip()
    surface.clean_fields()
    if surface.name.casefold() == UNKNOWN:
        raise ValidationError({"name": "That name is kept for sound that a model cannot place."})
    if (
        other := classes_by_name(surface.organisation).get(surface.name.casefold(), surface)
    ) != surface:
        raise ValidationError({"name": f"The class {other} has, or once had, this name."})
    low, high = surface.friction_low, surface.friction_high
    if (low is None) != (high is None) or (low or 0) > (high or 0):
        raise ValidationError({"friction_high": "Give both ends, the lower first, or neither."})
    surface.save()
    return surface
