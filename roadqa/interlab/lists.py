"""The shared lists. Entries go by name: their ids would tell in what order they came."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.db import transaction

from roadqa.coating.models.tray import name_key
from roadqa.interlab.access import Seat
from roadqa.interlab.models import Consortium, Term
from roadqa.interlab.showing import pool_of
from roadqa.interlab.vocabulary import STANDARD
from workers.coating.pooling.entries import tidy
from workers.refusals import Refusal


def term_ids(consortium: Consortium, kind: str, names: Iterable[str]) -> dict[str, int | None]:
    """Adds those that are new. Letter case and spacing make no new entry."""
    keys = {name: name_key(name) for name in dict.fromkeys(names) if name}
    terms = consortium.terms.filter(kind=kind)
    known = set(terms.values_list("key", flat=True))
    new = {key: name for name, key in reversed(keys.items()) if key not in known}
    Term.objects.bulk_create(
        [Term(consortium=consortium, kind=kind, key=key, name=name) for key, name in new.items()],
        ignore_conflicts=True,
    )
    ids = dict(terms.values_list("key", "pk"))
    return {"": None} | {name: ids[key] for name, key in keys.items()}


def entries_of(consortium: Consortium, kind: str) -> list[dict[str, Any]]:
    terms, counts = _visible(consortium, kind)
    merged = defaultdict(list)
    for term in terms:
        merged[term.merged_into_id].append(term)
    return [
        {
            "name": term.name,
            "records": sum(counts.get(each.pk, 0) for each in (term, *merged[term.pk])),
            "merged": [each.name for each in merged[term.pk]],
        }
        for term in list(merged[None])
    ]


@transaction.atomic
def add_entry(seat: Seat, kind: str, name: str) -> None:
    seat.require("coordinator")
    if not (name := tidy(name)):
        raise Refusal("no_name", "Give the entry a name.")
    term_ids(seat.consortium, kind, [name])
    # Where it is there already, this is how a coordinator corrects its spelling.
    seat.consortium.terms.filter(kind=kind, key=name_key(name)).update(name=name, is_listed=True)
    seat.consortium.revise()


def merge_entries(seat: Seat, kind: str, name: str, into: str) -> None:
    seat.require("coordinator")
    term, target = (_named(seat.consortium, kind, each) for each in (name, into))
    if kind == Term.Kind.PROCEDURE and term.key in {name_key(it.label) for it in STANDARD.values()}:
        raise Refusal("standard", f"{term} is a procedure of its own. Merge other names into it.")
    with transaction.atomic():
        seat.consortium.revise()
        target.refresh_from_db()
        target = target.merged_into or target
        if target == term:
            raise Refusal("same_entry", "Choose two different entries.")
        terms = seat.consortium.terms
        (terms.filter(pk=term.pk) | terms.filter(merged_into=term)).update(merged_into=target)
        terms.filter(pk=target.pk).update(is_listed=True)


def separate_entry(seat: Seat, kind: str, name: str) -> None:
    seat.require("coordinator")
    term = _named(seat.consortium, kind, name)
    with transaction.atomic():
        seat.consortium.revise()
        Term.objects.filter(pk=term.pk).update(merged_into=None)


def _visible(consortium: Consortium, kind: str) -> tuple[list[Term], dict[int, int]]:
    """A name in an unshared preview, or in withdrawn records alone, is nobody else's business."""
    counts = dict(pool_of(consortium).stored[kind].value_counts().iter_rows())
    terms = [it for it in consortium.terms.filter(kind=kind) if it.is_listed or it.pk in counts]
    return sorted(terms, key=lambda term: term.name.casefold()), counts


def _named(consortium: Consortium, kind: str, name: str) -> Term:
    for term in _visible(consortium, kind)[0]:
        if term.key == name_key(name):
            return term
    raise Refusal("no_such_entry", f"{name} is not on this list.")
