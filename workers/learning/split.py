"""Parts a data set by group, before any tiling, windowing or oversampling."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from workers.learning.card import Card
from workers.learning.dataset import Example
from workers.refusals import CannotAnalyse

TEST_SHARE = 0.2
VALIDATION_SHARE = 0.1
FEWEST_GROUPS = 3


@dataclass(frozen=True)
class Split:
    training: list[Example]
    # Chooses the epoch to keep.
    validation: list[Example]
    test: list[Example]


def split_examples(examples: Sequence[Example], start: Card | None = None) -> Split:
    """Groups go by their hash, so that later versions are mostly tested on the same ones."""
    groups = grouped(examples)
    if len(groups) < FEWEST_GROUPS:
        raise CannotAnalyse(
            "too_few_groups",
            f"Training needs at least {FEWEST_GROUPS} separate specimens, to test on one that it "
            f"has not seen, and there are {len(groups)}. Add more.",
        )
    unseen = [
        name for name, group in groups.items() if not (start and any(map(start.has_seen, group)))
    ]
    if not unseen:
        raise CannotAnalyse(
            "nothing_unseen",
            "The starting model has learnt from every one of these specimens, so none could "
            "test the new one. Add new specimens, or start from another model.",
        )
    test = dict.fromkeys(unseen[: _count(groups, TEST_SHARE)])
    rest = [name for name in groups if name not in test]
    held = _count(groups, VALIDATION_SHARE)
    parts = (rest[held:], rest[:held], test)
    return Split(*([each for name in part for each in groups[name]] for part in parts))


def grouped(examples: Sequence[Example]) -> dict[str, list[Example]]:
    """Examples made from one original are one group, whatever they say."""
    leaders: dict[str, str] = {}

    def leader_of(key: str) -> str:
        while leaders.setdefault(key, key) != key:
            leaders[key] = leaders[leaders[key]]
            key = leaders[key]
        return key

    for example in examples:
        for source in example.sources:
            leaders[leader_of(f"source {source}")] = leader_of(f"group {example.group}")
    groups = defaultdict(list)
    for example in examples:
        groups[leader_of(f"group {example.group}")].append(example)
    return {name: groups[name] for name in sorted(groups, key=_shuffled)}


def _shuffled(name: str) -> bytes:
    return hashlib.sha256(name.encode()).digest()


def _count(groups: dict[str, list[Example]], share: float) -> int:
    return max(1, round(share * len(groups)))
