"""A profile's table as blocks of distance and heights in millimetres."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from workers.contract import Progress
from workers.formats.numeric import numeric_blocks
from workers.formats.profile_head import ProfileHead
from workers.geometry.units import mm_per
from workers.refusals import CannotRead, NeedsAnswer
from workers.texture.mpd import Floats
from workers.texture.profile import columns, units
from workers.texture.profile.dropouts import blank_markers
from workers.texture.profile.spec import ProfileSettings

OPENING_ROWS = 20_000


@dataclass(frozen=True)
class Reading:
    """A block's first row is distance, growing along the run, and each other row is a height."""

    blocks: Iterator[Floats]
    height_columns: list[int]
    inferred: dict[str, Any]


def read_profile(head: ProfileHead, settings: ProfileSettings, progress: Progress) -> Reading:
    _refuse_cut_captif(head)
    return _Reader(head, settings).read(progress)


class _Reader:
    def __init__(self, head: ProfileHead, settings: ProfileSettings):
        self.head, self.settings = head, settings
        self.inferred: dict[str, Any] = {}
        if head.layout.sheet and not settings.sheet:
            self.inferred["sheet"] = head.layout.sheet
        self.distance = self._distance_column()
        self.heights = columns.choose_heights(head, self.distance, settings.height_columns)
        self.spacing_mm = self._spacing_mm() if self.distance is None else None

    def read(self, progress: Progress) -> Reading:
        blocks = self._unscaled_blocks(progress)
        opening: list[Floats] = []
        while sum(b.shape[1] for b in opening) < OPENING_ROWS:
            if (block := next(blocks, None)) is None:
                break
            opening.append(block)
        if not opening:
            raise CannotRead(
                "no_rows", f"{self.head.file.name} has no row with a distance. Export it again."
            )
        scales = self._scales(np.hstack([b[:, :OPENING_ROWS] for b in opening])[:, :OPENING_ROWS])
        scaled = (self._in_mm(block, scales) for block in chain(opening, blocks))
        return Reading(scaled, self.heights, self.inferred)

    def _in_mm(self, block: Floats, scales: Floats) -> Floats:
        for line, scale in zip(block[1:], scales[1:], strict=True):
            blank_markers(line, self.settings.dropout_value, abs(scale))
        return block * scales[:, None]

    def _distance_column(self) -> int | None:
        if self.settings.spacing_mm or self.head.layout.width == 1:
            return None
        column = columns.choose_distance(self.head, self.settings.distance_column)
        if column is None or self.settings.distance_column:
            return column
        unnamed = not self.head.headings[column].unit
        counts = unnamed and columns.is_counter(self.head.numbers[:, column])
        return None if counts and self.head.spacing_mm else column

    def _spacing_mm(self) -> float:
        if self.settings.spacing_mm:
            return self.settings.spacing_mm
        if self.head.spacing_mm:
            self.inferred["spacing_mm"] = self.head.spacing_mm
            return self.head.spacing_mm
        raise NeedsAnswer(
            "no_distance",
            f"{self.head.file.name} has no column of distances. If it is a laser profile, give "
            "the spacing of its samples in millimetres.",
            "spacing_mm",
        )

    def _unscaled_blocks(self, progress: Progress) -> Iterator[Floats]:
        """With no distance column, the row's number stands in for it."""
        wanted = self.heights if self.distance is None else [self.distance, *self.heights]
        if len(set(wanted)) < len(wanted):
            raise CannotRead("bad_setting", "Name different columns for distance and height.")
        count = 0
        for rows in numeric_blocks(self.head.file, self.head.layout, wanted, progress):
            block = np.ascontiguousarray(rows.T)
            if self.distance is None:
                block = np.vstack([np.arange(count, count + len(rows)), block])
            count += len(rows)
            placed = ~np.isnan(block[0])
            if placed.any():
                yield block if placed.all() else block[:, placed]

    def _scales(self, opening: Floats) -> Floats:
        height_units = [self._stated_height_unit(column) for column in self.heights]
        for line in opening[1:]:
            blank_markers(line, self.settings.dropout_value)
        system = height_units[0] or units.likely_height_unit(opening[1])
        distance_unit = self._distance_unit(opening[0], system)
        along_mm = mm_per(distance_unit) if distance_unit else self.spacing_mm or 1.0
        steps = np.diff(opening[0])
        if None in height_units:
            spacing_mm = along_mm * float(np.median(np.abs(steps))) if steps.size else 0
            heights = opening[1 + height_units.index(None)]
            unit = units.infer_height_unit(self.head, heights, spacing_mm or 1.0, distance_unit)
            self.inferred["height_unit"] = unit
            height_units = [stated or unit for stated in height_units]
        backwards = (steps < 0).sum() > 2 * (steps > 0).sum()
        upwards = -1 if self.settings.upside_down else 1
        heights_mm = [upwards * mm_per(unit) for unit in height_units if unit]
        return np.array([-along_mm if backwards else along_mm, *heights_mm])

    def _stated_height_unit(self, column: int) -> str | None:
        stated = units.stated_unit(self.head, column, "height|elevation|profile|vertical|z")
        return (
            self.settings.height_unit or stated or ("mm" if self.head.is_captif_heights else None)
        )

    def _distance_unit(self, distances: Floats, height_unit: str | None) -> str | None:
        if self.distance is None:
            return None
        stated = units.stated_unit(self.head, self.distance, "distance|horizontal|x")
        if unit := self.settings.distance_unit or stated:
            return unit
        self.inferred["distance_unit"] = units.infer_distance_unit(
            self.head, distances, height_unit
        )
        return self.inferred["distance_unit"]


def _refuse_cut_captif(head: ProfileHead) -> None:
    """The instrument ends every line, and writes every height to three decimals."""
    if not head.is_captif or head.layout.separator != "\t":
        return
    with head.file.path.open("rb") as stream:
        stream.seek(-8, os.SEEK_END)
        whole = re.search(rb"([.,]\d{3}|NaN|[\r\n\0\x1a\"])\s*\Z", stream.read(), re.IGNORECASE)
    if not whole:
        raise CannotRead(
            "truncated",
            f"{head.file.name} stops in the middle of a line, so it is incomplete. Copy it from "
            "the instrument again.",
        )
