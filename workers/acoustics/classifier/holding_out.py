"""Chooses what a model is tested on, before any windowing. Light enough for the web process.

Whole drives are left out if that leaves enough of every class on both sides. Otherwise the last
road sections of each class are, and the sound on either side of them is learnt by nobody.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from workers.acoustics.classifier.labels import (
    MOST_CLASSES,
    UNKNOWN,
    Kind,
    Stretch,
    labels_of,
    with_stretches,
)
from workers.learning.card import Card
from workers.learning.dataset import Example
from workers.learning.split import TEST_SHARE, VALIDATION_SHARE, Split, grouped
from workers.refusals import CannotAnalyse

GUARD_S = 1.0
LEAST_CLASS_S, LEAST_HELD_S, LEAST_STRETCH_S = 4.0, 0.6, 0.5
MOST_HELD_SHARE = 0.4

Key = TypeVar("Key")


@dataclass(frozen=True)
class _Section:
    example: int
    drive: str
    kind: Kind
    stretch: Stretch
    may_test: bool

    def between(self, start_s: float, end_s: float) -> "_Section":
        return replace(self, stretch=self.stretch.between(start_s, end_s))


def split_drives(examples: Sequence[Example], with_tyre: bool, start: Card | None = None) -> Split:
    ordered = [(drive, each) for drive, group in grouped(examples).items() for each in group]
    sections = _sections(ordered, with_tyre, start)
    _check_classes(sections)
    rest, test = _part(sections, TEST_SHARE, GUARD_S, lambda section: section.may_test)
    if not test:
        raise CannotAnalyse(
            "nothing_unseen",
            "The starting model has learnt from every one of these drives, so none could test the "
            "new one. Label a new drive, or start from nothing.",
        )
    # Validation only chooses the epoch, so it is not worth a guard gap's sound.
    training, validation = _part(rest, VALIDATION_SHARE, 0, lambda section: True)
    plain = [example for _, example in ordered]
    return Split(*(_as_examples(part, plain) for part in (training, validation, test)))


def _sections(
    ordered: list[tuple[str, Example]], with_tyre: bool, start: Card | None
) -> list[_Section]:
    seen = {drive for drive, example in ordered if start and start.has_seen(example)}
    return [
        _Section(number, drive, labels.kind_of(stretch, with_tyre), stretch, drive not in seen)
        for number, (drive, example) in enumerate(ordered)
        for labels in [labels_of(example)]
        for stretch in _joined(labels.stretches)
        if stretch.seconds >= LEAST_STRETCH_S
    ]


def _joined(stretches: list[Stretch]) -> list[Stretch]:
    """Neighbours with one label are one road section."""
    joined: list[Stretch] = []
    for stretch in stretches:
        last = joined[-1] if joined else None
        if last and last.surface == stretch.surface and stretch.start_s - last.end_s < 0.02:
            joined[-1] = last.model_copy(update={"end_s": stretch.end_s})
        else:
            joined.append(stretch)
    return joined


def _check_classes(sections: list[_Section]) -> None:
    seconds = _seconds(sections)
    if not 2 <= len(seconds) <= MOST_CLASSES:
        raise CannotAnalyse(
            "too_few_classes" if len(seconds) < 2 else "too_many_classes",
            f"A classifier tells from 2 to {MOST_CLASSES} classes apart, and these labels name "
            f"{len(seconds)}. Label stretches of each surface, half a second long or more.",
        )
    for kind, total_s in seconds.items():
        if kind.surface.casefold() == UNKNOWN:
            raise CannotAnalyse(
                "reserved_class",
                f"“{UNKNOWN}” is what a model says of sound unlike all its classes, so it cannot "
                "be one of them. Rename that class, or leave it out.",
            )
        if total_s < LEAST_CLASS_S:
            raise CannotAnalyse(
                "too_little_sound",
                f"“{kind}” has {total_s:.1f} s of sound, and needs {LEAST_CLASS_S:g} s to be both "
                "learnt and tested. Label more of it, or leave it out.",
            )


def _part(
    sections: list[_Section], share: float, guard_s: float, may_hold: Callable[[_Section], bool]
) -> tuple[list[_Section], list[_Section]]:
    """What is kept, and what is held out."""
    totals = _seconds(sections)
    offered = list(filter(may_hold, sections))
    held = _whole_drives(offered, totals, share)
    if _seconds(held).keys() != _seconds(offered).keys():
        by_kind = _listed(offered, lambda section: section.kind)
        held = [each for kind in by_kind for each in _tail(by_kind[kind], totals[kind], share)]
    # By drive, since another of its examples may be the same sound, or a second microphone's.
    holes = _listed(held, lambda section: section.drive)
    kept = [part for each in sections for part in _around(each, holes[each.drive], guard_s)]
    return kept, held


def _whole_drives(
    sections: list[_Section], totals: dict[Kind, float], share: float
) -> list[_Section]:
    held: list[_Section] = []
    held_s: dict[Kind, float] = defaultdict(float)
    for drive in _listed(sections, lambda section: section.drive).values():
        after = {kind: held_s[kind] + more for kind, more in _seconds(drive).items()}
        is_wanted = any(held_s[kind] < 0.9 * share * totals[kind] for kind in after)
        if is_wanted and all(after[kind] <= MOST_HELD_SHARE * totals[kind] for kind in after):
            held += drive
            held_s.update(after)
    return held


def _tail(sections: list[_Section], total_s: float, share: float) -> list[_Section]:
    """The last sections of a class. One is cut only where it is too long to hold out whole."""
    held: list[_Section] = []
    held_s, wanted_s = 0.0, max(share * total_s, LEAST_HELD_S)
    for section in reversed(sections):
        if held_s + section.stretch.seconds > MOST_HELD_SHARE * total_s:
            end_s = section.stretch.end_s
            return [*held, section.between(end_s - max(wanted_s - held_s, LEAST_HELD_S), end_s)]
        held.append(section)
        held_s += section.stretch.seconds
        if held_s >= 0.9 * wanted_s:
            break
    return held


def _around(section: _Section, holes: list[_Section], guard_s: float) -> list[_Section]:
    parts, from_s, end_s = [], section.stretch.start_s, section.stretch.end_s
    near = [hole.stretch for hole in holes if hole.stretch.start_s - guard_s < end_s]
    for hole in sorted(near, key=lambda stretch: stretch.start_s):
        if hole.end_s + guard_s > from_s:
            parts.append(section.between(from_s, hole.start_s - guard_s))
            from_s = hole.end_s + guard_s
    parts.append(section.between(from_s, end_s))
    return [part for part in parts if part.stretch.seconds >= LEAST_STRETCH_S]


def _seconds(sections: Iterable[_Section]) -> dict[Kind, float]:
    by_kind = _listed(sections, lambda section: section.kind)
    return {kind: sum(each.stretch.seconds for each in some) for kind, some in by_kind.items()}


def _listed(
    sections: Iterable[_Section], key: Callable[[_Section], Key]
) -> defaultdict[Key, list[_Section]]:
    lists = defaultdict(list)
    for section in sections:
        lists[key(section)].append(section)
    return lists


def _as_examples(sections: list[_Section], examples: list[Example]) -> list[Example]:
    return [
        with_stretches(examples[number], [section.stretch for section in some])
        for number, some in _listed(sections, lambda section: section.example).items()
    ]
