"""What a round asks for. All but the homogeneity data is frozen once it opens."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.core.exceptions import ValidationError

from roadqa.accounts.models import User
from roadqa.interlab.models import Round, RoundItem
from roadqa.interlab.rounds.running import changing, record
from roadqa.interlab.rounds.values import check_value
from roadqa.results.registry import built_in_quantities
from workers.contract import Quantity
from workers.refusals import Refusal

MOST_ITEMS = 60
MOST_HOMOGENEITY_ITEMS = 200
OFFERED = (
    *("coverage_pct", "visual_coverage_pct", "score_pct", "grade"),
    *("mtd_mm", "mpd_mm", "bpn20", "bpn"),
)
# A photo is read as the item that it shows.
SHARED_WITH_PHOTOS = ("quantity", "label", "unit", "decimals", "is_grade", "procedure", "reading_h")


def offered_quantities() -> dict[str, Quantity]:
    known = built_in_quantities()
    return {key: known[key] for key in OFFERED if key in known}


def save_item(round: Round, fields: Mapping[str, Any], item: RoundItem | None = None) -> RoundItem:
    with changing(round, Round.State.DRAFT):
        if item is None:
            require_room(round)
            item = RoundItem(round=round)
        for name, value in fields.items():
            setattr(item, name, value)
        if item.photo_of is not None:
            item.photos_only = False
            for name, value in shared_with_photos(item.photo_of).items():
                setattr(item, name, value)
        _describe(item)
        _check(item)
        item.save()
        round.items.filter(photo_of=item).update(**shared_with_photos(item))
    return item


def shared_with_photos(item: RoundItem) -> dict[str, Any]:
    return {name: getattr(item, name) for name in SHARED_WITH_PHOTOS}


def require_room(round: Round) -> None:
    if round.items.count() >= MOST_ITEMS:
        message = f"A round holds {MOST_ITEMS} samples and photos. Put the rest in another."
        raise Refusal("too_many_items", message)


def _describe(item: RoundItem) -> None:
    if not item.quantity:
        if not item.label:
            raise ValidationError({"label": "Name the quantity, or choose one from the list."})
        return
    if (quantity := offered_quantities().get(item.quantity)) is None:
        raise ValidationError({"quantity": f"Choose one of {', '.join(offered_quantities())}."})
    item.label, item.unit, item.decimals = quantity.label, quantity.unit, quantity.decimals
    item.is_grade = quantity.key == "grade"


def _check(item: RoundItem) -> None:
    item.full_clean()
    if item.assigned is not None:
        check_value(item, item.assigned, "Assigned value")
    elif item.assigned_uncertainty is not None:
        raise ValidationError({"assigned_uncertainty": "Give the assigned value too."})
    others = item.round.items.exclude(pk=item.pk or 0)
    if str(item).casefold() in {str(other).casefold() for other in others}:
        raise Refusal("same_item", f"The round already has {item}. Give this one another name.")


def remove_item(item: RoundItem) -> None:
    with changing(item.round, Round.State.DRAFT):
        item.delete()


def set_homogeneity(item: RoundItem, user: User, pairs: Sequence[Sequence[float]]) -> None:
    """Two results for each item that was checked. It changes no score."""
    if len(pairs) == 1 or len(pairs) > MOST_HOMOGENEITY_ITEMS:
        message = f"Homogeneity takes 2 to {MOST_HOMOGENEITY_ITEMS} items. Test 10 if you can."
        raise Refusal("too_few_items", message)
    for number, pair in enumerate(pairs, 1):
        for value in pair:
            check_value(item, value, f"Item {number}")
    with changing(item.round, *Round.State.values):
        item.homogeneity = [list(pair) for pair in pairs]
        item.save(update_fields=["homogeneity"])
        if not item.round.is_draft:
            record(item.round, user, f"Changed the homogeneity data of {item}.")
