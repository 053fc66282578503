"""The replay against a metre-by-metre model, which shares nothing with it."""

import random

import pytest

from workers.geometry.cross_section import CrossSection, LaneShape
from workers.layers.progress.design import Grid, LayerDesign
from workers.layers.progress.evidence import Record, Sighting
from workers.layers.progress.history import History

LANE = CrossSection([LaneShape(1, "right", "increasing", 0, 200, ((0, 3.5),))])
STACK = [LayerDesign(50, 2.4)] * 3


def history_of(events):
    grid = Grid(LANE, 1, STACK, [(each.from_m, each.to_m) for each in events])
    return History(grid, *([e for e in events if type(e) is kind] for kind in (Record, Sighting)))


def some_event(chance, day):
    span = sorted(chance.sample(range(0, 201, 10), 2))
    if chance.random() < 0.4:
        return Sighting(day, chance.randrange(-1, 3), *span)
    return Record(
        day, chance.randrange(3), chance.choice(["laid", "laid", "rework", "removed"]), *span
    )


def after(event, there):
    if isinstance(event, Sighting):
        return set(range(event.level + 1))
    kept = there if event.work == "laid" else {level for level in there if level < event.level}
    return kept if event.work == "removed" else kept | {event.level}


@pytest.mark.parametrize("seed", range(20))
def test_the_layer_on_top_is_as_in_the_plain_model(seed):
    chance = random.Random(seed)
    events = [some_event(chance, day) for day in range(1, 25)]
    history, metres = history_of(chance.sample(events, len(events))), [set()] * 200
    for event in events:
        for metre in range(event.from_m, event.to_m):
            metres[metre] = after(event, metres[metre])
        tops = history.tops(event.day)
        found = [level for from_m, to_m, level in tops for _ in range(int(to_m - from_m))]
        assert found == [max(there, default=-1) for there in metres]


@pytest.mark.parametrize("seed", range(10))
def test_order_matters_not_even_within_a_day(seed):
    chance = random.Random(seed)
    events = [some_event(chance, chance.randrange(1, 5)) for _ in range(24)]
    one, other = history_of(events), history_of(events[::-1])
    assert (one.lives(), one.flags(9)) == (other.lives(), other.flags(9))
