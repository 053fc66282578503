"""Two closed rounds and an open one for the sample consortium. Every value is generated."""

import random
from datetime import timedelta

from django.utils import timezone

from roadqa.accounts.models import User
from roadqa.coating.procedures import PROCEDURES
from roadqa.interlab.models import Consortium, Participant, Round, RoundItem
from roadqa.interlab.rounds import planning, running, sending
from roadqa.interlab.rounds.links import guest_key

LABORATORIES = 9
BOTTLE = {"quantity": "coverage_pct", "procedure": PROCEDURES["rolling_bottle"].label}
# Each item, its true value, and the standard deviations between and within laboratories.
ITEMS = (
    ({"sample": "Granite A", **BOTTLE, "reading_h": 24, "sd": 6}, 58, 4.0, 2.0),
    ({"sample": "Basalt B", **BOTTLE, "reading_h": 24, "sd": 6}, 74, 4.0, 2.0),
    ({"sample": "Slab C", "quantity": "mtd_mm", "procedure": "Sand patch"}, 0.92, 0.05, 0.02),
)
# In standard deviations, for the last laboratory's coverage.
FAULTY_BIAS = -8


def add_sample_round(consortium: Consortium, user: User) -> None:
    chance = random.Random(5)
    biases = [chance.gauss(0, 0.6) for _ in range(LABORATORIES)]
    for name in ("Sample round 1", "Sample round 2"):
        round, items = _opened(consortium, user, name, chance)
        for at, participant in enumerate(_participants(round)):
            is_faulty = at == LABORATORIES - 1
            entries = _entries(items, biases[at] + chance.gauss(0, 0.4), is_faulty, chance)
            sending.send_results(participant, None, entries, sending.Source.TYPED)
        running.close_round(round, user)
    _opened(consortium, user, "Sample round 3", chance)


def _opened(
    consortium: Consortium, user: User, name: str, chance: random.Random
) -> tuple[Round, list[RoundItem]]:
    fields = {
        "name": name,
        "replicates": 3,
        "deadline": (timezone.now() + timedelta(days=60)).replace(hour=17, minute=0, second=0),
        "instructions": "Roll three bottles of each aggregate, and read them at 24 hours. Make "
        "three sand patches on the slab.",
    }
    round = running.draft_round(consortium, fields)
    items = [planning.save_item(round, described) for described, *_ in ITEMS]
    pairs = [[_read(items[0], chance.gauss(ITEMS[0][1], 1.5)) for _ in "ab"] for _ in range(10)]
    planning.set_homogeneity(items[0], user, pairs)
    running.open_round(round, user)
    return round, items


def _participants(round: Round) -> list[Participant]:
    members = round.consortium.members.active()[: LABORATORIES - 1]
    found = [sending.participant_of(round, member.organisation_id) for member in members]
    names = [f"Sample guest {number + 1}" for number in range(LABORATORIES - len(found))]
    return found + [
        round.participants.create(guest_name=it, guest_key=guest_key(it)) for it in names
    ]


def _entries(
    items: list[RoundItem], bias: float, is_faulty: bool, chance: random.Random
) -> list[sending.Entry]:
    entries = []
    for item, (_, truth, between, within) in zip(items, ITEMS, strict=True):
        its_bias = FAULTY_BIAS if is_faulty and item.unit == "%" else bias
        mean = truth + between * chance.gauss(its_bias, 0.6)
        values = [_read(item, chance.gauss(mean, within)) for _ in range(item.replicates)]
        entries.append(sending.Entry(item.pk, values, uncertainty=2 * between))
    return entries


def _read(item: RoundItem, value: float) -> float:
    return round(value, item.decimals)
