"""An organisation's own quantities and remembered column mappings, which its projects share."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils.text import slugify

from roadqa.accounts.locking import lock_organisation
from roadqa.accounts.models import Organisation
from roadqa.jobs.models import Job
from roadqa.projects.access import Access, is_member
from roadqa.projects.announcing import settings_changed
from roadqa.projects.models import Project
from roadqa.results.derived import PROVIDERS
from roadqa.results.models import Analysis, OwnQuantity, Submission
from roadqa.results.registry import built_in_quantities
from roadqa.specimens.models import ColumnMapping
from roadqa.training.rights import can_manage_models
from workers.refusals import Refusal
from workers.texture.readings.columns import IGNORE, ROLES
from workers.texture.readings.spec import RESERVED_KEYS
from workers.texture.readings.spec import SPEC as READINGS
from workers.texture.readings.vocabulary import role_of

MOST_QUANTITIES = 200
MOST_DECIMALS = 6
LONGEST_KEY = 50
STAND_IN_KEY = "own"
PRESETS: dict[str, dict[str, Any]] = {
    "iri": {"label": "IRI", "unit": "m/km", "decimals": 2},
    "density": {"label": "Density", "unit": "kg/m³", "decimals": 0},
    "scrim": {"label": "SCRIM", "unit": "", "decimals": 2},
    "smtd": {"label": "SMTD", "unit": "mm", "decimals": 2},
    "rut_depth": {"label": "Rut depth", "unit": "mm", "decimals": 1},
}
OTHER_USUAL_HEADINGS = ("From", "To", "Road", "PTV", "GPS")


def can_change_lists(access: Access) -> bool:
    """A manager from outside runs one project, and has no say over the organisation's others."""
    is_own = access.can_manage and is_member(access.project, access.user)
    # The manager of a sample that has an organisation to itself need not belong to it.
    return is_own or can_manage_models(access)


def require_list_rights(access: Access) -> None:
    if not can_change_lists(access):
        raise PermissionDenied(
            f"All projects of {access.project.organisation} share this list, so only managers "
            "who are its members can change it."
        )


def mappings_of(project: Project) -> QuerySet[ColumnMapping]:
    return ColumnMapping.objects.filter(organisation=project.organisation_id).order_by(
        "-confirmed_at"
    )


def keys_in_use(quantities: Sequence[OwnQuantity]) -> set[str]:
    """Of one organisation's quantities. Superseded and retracted results count too."""
    if not quantities:
        return set()
    counts = {f"n{each.pk}": Count("pk", filter=Q(values__has_key=each.key)) for each in quantities}
    found = _analyses(quantities[0]).aggregate(**counts)
    return {each.key for each in quantities if found[f"n{each.pk}"]}


@transaction.atomic
def add_quantity(access: Access, key: str = "", **fields: Any) -> OwnQuantity:
    organisation = _locked(access)
    if organisation.quantities.count() >= MOST_QUANTITIES:
        raise Refusal("too_many", f"There are {MOST_QUANTITIES} quantities. Delete one first.")
    quantity = OwnQuantity(organisation=organisation, **fields)
    quantity.key = key or _key_for(quantity)
    return _save(access, quantity)


@transaction.atomic
def edit_quantity(access: Access, quantity: OwnQuantity, **fields: Any) -> OwnQuantity:
    """Its key never changes."""
    _locked(access)
    quantity.refresh_from_db()
    if fields.get("unit", quantity.unit) != quantity.unit:
        _refuse_if_in_use(quantity, "its unit cannot change. Add another quantity for the new unit")
    _refuse_if_others_rely_on(access, quantity)
    for name in fields.keys() - {"key"}:
        setattr(quantity, name, fields[name])
    _save(access, quantity)
    for project_id in quantity.organisation.projects.values_list("pk", flat=True):
        settings_changed(project_id)
    return quantity


@transaction.atomic
def delete_quantity(access: Access, quantity: OwnQuantity) -> None:
    _locked(access)
    _refuse_if_in_use(quantity, "it cannot be deleted. It can be renamed")
    for remembered in mappings_of(access.project):
        if quantity.key in (role.partition(":")[0] for role in remembered.mapping.values()):
            remembered.delete()
    quantity.delete()


def forget_mapping(access: Access, mapping: ColumnMapping) -> None:
    require_list_rights(access)
    mapping.delete()


def is_stand_in_key(key: str) -> bool:
    """It says nothing of the quantity, so two organisations may mean different things by it."""
    return key.rstrip("0123456789").removesuffix("_") == STAND_IN_KEY


def _locked(access: Access) -> Organisation:
    require_list_rights(access)
    return lock_organisation(access.project.organisation_id)


def _key_for(quantity: OwnQuantity) -> str:
    """A name in another script gives no letters for a key."""
    taken = set(quantity.organisation.quantities.values_list("key", flat=True))
    stem = slugify(quantity.label).replace("-", "_")[: LONGEST_KEY - 4] or STAND_IN_KEY
    numbered = (f"{stem}_{number}" for number in range(2, MOST_QUANTITIES + 2))
    return next(key for key in (stem, *numbered) if key not in taken)


def _save(access: Access, quantity: OwnQuantity) -> OwnQuantity:
    quantity.clean_fields()
    if quantity.decimals > MOST_DECIMALS:
        raise ValidationError({"decimals": f"Show at most {MOST_DECIMALS} decimals."})
    _check_name(quantity)
    is_new = quantity.pk is None
    quantity.save()
    if is_new:
        _forget_mappings_that_skip(access.project, quantity)
    return quantity


def _check_name(quantity: OwnQuantity) -> None:
    """An own quantity is matched first, so it could take a built-in column's values."""
    built_in = built_in_quantities()
    labels = [name for each in built_in.values() for name in (each.label, each.short_label)]
    headings = [*labels, *ROLES, *ROLES.values(), *OTHER_USUAL_HEADINGS]
    is_reserved = quantity.key.lower() in {*RESERVED_KEYS, *built_in, *PROVIDERS}
    if is_reserved or any(_answers_to(quantity, heading) for heading in headings):
        fault = "RoadQA already gives this name a meaning. Choose one that is more particular."
        raise ValidationError({"label": fault})
    for other in quantity.organisation.quantities.exclude(pk=quantity.pk):
        if other.key == quantity.key or other.label.casefold() == quantity.label.casefold():
            raise ValidationError({"label": f"There is already a quantity called {other}."})


def _answers_to(quantity: OwnQuantity, heading: str) -> bool:
    own = [{"key": quantity.key, "label": quantity.label, "unit": quantity.unit}]
    return role_of(heading, own) == quantity.key


def _forget_mappings_that_skip(project: Project, quantity: OwnQuantity) -> None:
    """They would go on leaving its column out, without asking."""
    for remembered in mappings_of(project):
        skipped = [name for name, role in remembered.mapping.items() if role in ("", IGNORE)]
        if any(_answers_to(quantity, name) for name in skipped):
            remembered.delete()


def _analyses(quantity: OwnQuantity) -> QuerySet[Analysis]:
    return Analysis.objects.filter(test__project__organisation=quantity.organisation_id)


def _refuse_if_in_use(quantity: OwnQuantity, consequence: str) -> None:
    if keys_in_use([quantity]):
        raise Refusal("quantity_in_use", f"{quantity} has measurements, so {consequence}.")
    if _has_limit(quantity):
        raise Refusal("quantity_in_use", f"A project has a limit on {quantity}, so {consequence}.")
    tables = Submission.objects.filter(project__organisation=quantity.organisation_id)
    if tables.filter(method=READINGS.name, job__state__in=Job.ACTIVE_STATES).exists():
        raise Refusal("busy", f"A table that may hold {quantity} is being read. Try again shortly.")


def _has_limit(quantity: OwnQuantity) -> bool:
    """In force. Its bounds are in the quantity's unit."""
    ever = quantity.organisation.projects.filter(specifications__limits__quantity=quantity.key)
    in_force = (project.specifications.latest("version") for project in ever.distinct())
    return any(each.limits.filter(quantity=quantity.key).exists() for each in in_force)


def _refuse_if_others_rely_on(access: Access, quantity: OwnQuantity) -> None:
    using = _analyses(quantity).filter(values__has_key=quantity.key).values("test__project")
    projects = Project.objects.filter(pk__in=using)
    if not all(Access(access.user, project).is_manager for project in projects):
        raise Refusal(
            "quantity_shared",
            f"{quantity} has measurements in projects that you do not manage. Ask an owner of "
            f"{quantity.organisation} to change it.",
        )
