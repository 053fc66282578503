"""Telling a sheet that is sent again, corrected or longer, from a sheet of repeats."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

# Fewer equal rows than this may be chance, unless each has its date and place, or is a survey.
FEWEST_ALIKE = 3
# Fewer different readings than this may well recur on another day or in another lane.
FEWEST_DISTINCT = 5
Part = Literal["readings", "spot", "day", "tester"]
PARTS: tuple[Part, ...] = ("readings", "spot", "day", "tester")


@dataclass(frozen=True)
class SheetRow:
    """A test as its sheet gave it, whatever people have changed since."""

    pk: int
    readings: Hashable
    spot: Hashable
    day: str
    tester: Hashable
    # Layer, mix, remarks and the like. None once a person has set its layer, mix or laying date.
    rest: Hashable
    is_survey: bool = False
    # Its chainage or coordinates. `spot` has only its test point's name, if it names one.
    position: Hashable = None

    def without(self, part: Part | None) -> Hashable:
        return tuple(getattr(self, name) for name in PARTS if name != part)


class Match(NamedTuple):
    earlier: SheetRow
    later: SheetRow
    differs_in: Part | None

    @property
    def is_changed(self) -> bool:
        rests = self.earlier.rest, self.later.rest
        return bool(self.differs_in) or (None not in rests and rests[0] != rests[1])

    @property
    def is_at_same_place(self) -> bool:
        return self.differs_in != "spot" and self.earlier.position == self.later.position


def rows_sent_again(
    earlier: Sequence[SheetRow],
    later: Sequence[SheetRow],
    share_a_name: bool,
    is_same_pass: Callable[[int, int], bool],
) -> list[Match]:
    """Empty unless the later sheet is an edition of the earlier. No row is matched twice."""
    matches = [
        each
        for each in _matches(earlier, later)
        if each.differs_in != "readings"
        or not each.later.is_survey
        or is_same_pass(each.earlier.pk, each.later.pk)
    ]
    is_whole = len(matches) == len(earlier)
    if is_whole and (_mostly_alike(matches, share_a_name) or _is_rewritten(matches, share_a_name)):
        return matches
    # Where rows were left out, an equal reading from another day or spot may be chance.
    overlap = [each for each in matches if each.differs_in in (None, "readings")]
    return overlap if _mostly_alike(overlap, share_a_name) else []


def _matches(earlier: Sequence[SheetRow], later: Sequence[SheetRow]) -> list[Match]:
    """Equal rows first, and then those that differ in one part."""
    matches: list[Match] = []
    for part in (None, *PARTS):
        taken = {row.pk for each in matches for row in (each.earlier, each.later)}
        waiting: dict[Hashable, deque[SheetRow]] = defaultdict(deque)
        for row in (each for each in earlier if each.pk not in taken):
            waiting[row.without(part)].append(row)
        for row in (each for each in later if each.pk not in taken):
            if alike := waiting.get(row.without(part)):
                matches.append(Match(alike.popleft(), row, part))
    return matches


def _mostly_alike(matches: Sequence[Match], share_a_name: bool) -> bool:
    alike = [
        each.later
        for each in matches
        if each.differs_in is None or (each.later.is_survey and each.differs_in == "readings")
    ]
    is_telling = share_a_name or len(alike) >= FEWEST_ALIKE or any(map(_is_identified, alike))
    return is_telling and 2 * len(alike) >= len(matches)


def _is_rewritten(matches: Sequence[Match], share_a_name: bool) -> bool:
    """A whole column was put right: the date, say, or the readings of the very same file."""
    if all(each.differs_in != "readings" for each in matches):
        return len({each.later.readings for each in matches}) >= FEWEST_DISTINCT
    return share_a_name and all(
        each.differs_in in (None, "readings") and _is_identified(each.later) for each in matches
    )


def _is_identified(row: SheetRow) -> bool:
    return row.is_survey or bool(row.day and row.spot)
