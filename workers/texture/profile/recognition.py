"""Whether a file is a laser profile, from its first lines."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from workers.contract import InputFile, Inspection
from workers.formats.profile_head import ProfileHead, read_head, wheel_path_in
from workers.geometry.units import METRES_PER_UNIT, mm_per
from workers.refusals import Refusal
from workers.texture.mpd import COARSEST_SPACING_MM
from workers.texture.profile import columns

# A segment takes 90 rows, and no table typed by hand has as many evenly spaced ones.
LEAST_ROWS = 90
# Roughness profiles are claimed up to this spacing, so that their owner learns why they fail.
COARSEST_CLAIMED_MM = 300


def recognise(files: Sequence[InputFile]) -> Inspection | None:
    if len(files) != 1:
        return None
    try:
        head = read_head(files[0])
    except Refusal:
        return None
    captif = head.is_captif or head.is_captif_heights
    if not (confidence := 0.95 if captif else _table_confidence(head)):
        return None
    return Inspection(
        method="profile",
        kind="CAPTIF laser profile" if captif else "Laser profile",
        confidence=confidence,
        columns=[head.name_of(column) for column in range(head.layout.width)],
        preview=head.layout.preview(),
        facts=_column_facts(head) | head.facts(),
    )


def _table_confidence(head: ProfileHead) -> float:
    words = {word for heading in head.headings for word in heading.words}
    if head.layout.width > 64 or {"x", "y", "z"} <= words:
        return 0
    distances = columns.distance_candidates(head)
    heights = columns.height_candidates(head, distances)
    if not heights:
        return 0
    named = columns.is_named_height(head, heights[0])
    long_enough = len(head.numbers) >= LEAST_ROWS
    if not distances:
        alone = head.layout.width == 1 and long_enough and (named or not head.layout.header)
        return 0.85 if head.spacing_mm and len(heights) == 1 else 0.3 if alone else 0
    if not columns.advances(head.numbers[:, distances[0]]):
        return 0
    return _spacing_confidence(head, distances[0], named, long_enough)


def _spacing_confidence(head: ProfileHead, distance: int, named: bool, long_enough: bool) -> float:
    values, unit = head.numbers[:, distance], head.headings[distance].unit
    step = float(np.median(np.abs(np.diff(values[~np.isnan(values)]))))
    if unit in METRES_PER_UNIT:
        if step * mm_per(unit) <= COARSEST_SPACING_MM:
            return 0.85 if named else 0.7
        return 0.3 if named and step * mm_per(unit) <= COARSEST_CLAIMED_MM else 0
    if step > COARSEST_SPACING_MM or not long_enough:
        return 0
    if named:
        return 0.8
    # Three bare columns are a scan unless both of the others are rough.
    rough = sum(columns.varies(column) for column in head.numbers.T)
    return 0.5 if rough == head.layout.width - 1 <= 2 else 0


def _column_facts(head: ProfileHead) -> dict[str, Any]:
    facts: dict[str, Any] = {}
    distances = columns.distance_candidates(head)
    heights = columns.height_candidates(head, distances)
    if len(heights) == 1 and (path := wheel_path_in(head.headings[heights[0]])):
        facts["wheel_path"] = path
    return facts | (_chainage_facts(head, distances[0]) if len(distances) == 1 else {})


def _chainage_facts(head: ProfileHead, column: int) -> dict[str, Any]:
    """A plain "Distance" is the odometer's, and says nothing about the place on the road."""
    heading, values = head.headings[column], head.numbers[:, column]
    is_chainage = not columns.CHAINAGE_WORDS.isdisjoint(heading.words)
    if not is_chainage or heading.unit not in METRES_PER_UNIT or not columns.advances(values):
        return {}
    first, last = values[~np.isnan(values)][[0, -1]]
    return {
        "start_station_m": float(first) * METRES_PER_UNIT[heading.unit],
        "direction": "increasing" if last > first else "decreasing",
    }
