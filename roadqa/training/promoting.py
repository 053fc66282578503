"""Changing the model in use. Results that exist keep their model until they are rerun."""

from collections.abc import Sequence

from django.db import transaction

from roadqa.accounts.locking import lock_organisation
from roadqa.accounts.models import Organisation
from roadqa.projects.access import Access
from roadqa.training.announcing import announce_models
from roadqa.training.models import ModelVersion, Promotion
from roadqa.training.rights import require_model_manager
from roadqa.training.versions import model_in_use
from workers.refusals import Refusal


def promotions_of(organisation: Organisation, method: str) -> list[Promotion]:
    """Newest first."""
    log = Promotion.objects.binding(organisation, method)
    return list(log.select_related("version", "made_by").defer("version__card_json"))


def succession(promotions: Sequence[Promotion]) -> list[ModelVersion | None]:
    """From the starter, which is None, to the version in use. Rolling back takes off the last."""
    line: list[ModelVersion | None] = [None]
    for promotion in reversed(promotions):
        if promotion.action == Promotion.Action.ROLLED_BACK and len(line) > 1:
            line.pop()
        else:
            line.append(promotion.version)
    return line


@transaction.atomic
def promote(access: Access, version: ModelVersion) -> None:
    """Promoting the version in use changes nothing."""
    require_model_manager(access)
    lock_organisation(access.project.organisation_id)
    own = version if version.number else None
    if own != model_in_use(access.project.organisation, version.method):
        _log(access, version.method, Promotion.Action.PROMOTED, own)


@transaction.atomic
def roll_back(access: Access, method: str, leaving: int) -> None:
    """`leaving` is the number in use as the manager saw it, so a second click goes no further."""
    require_model_manager(access)
    lock_organisation(access.project.organisation_id)
    *earlier, in_use = succession(promotions_of(access.project.organisation, method))
    if (in_use.number if in_use else 0) != leaving:
        raise Refusal("not_in_use", f"Version {leaving} is not in use, so nothing has changed.")
    if not earlier:
        raise Refusal("nothing_earlier", "No version was in use before this one.")
    _log(access, method, Promotion.Action.ROLLED_BACK, earlier[-1])


def _log(access: Access, method: str, action: str, version: ModelVersion | None) -> None:
    Promotion.objects.create(
        organisation=access.project.organisation,
        method=method,
        action=action,
        version=version,
        in_sample=access.project.is_sample,
        made_by=access.user,
    )
    announce_models(access.project.organisation_id, method)
