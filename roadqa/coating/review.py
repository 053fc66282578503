"""A tray under review: its latest automatic reading, with the corrections that stand."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from roadqa.coating import maps
from roadqa.coating.models import Correction, Reading, Tray
from workers.coating.corrections.acts import Act, Adopt, stored_act
from workers.coating.corrections.replay import Corrected
from workers.coating.figures import Figures, Stone
from workers.refusals import Refusal


@dataclass
class Review:
    """Only this opens a tray's maps, so a held tray's cannot be reached."""

    tray: Tray

    def __post_init__(self) -> None:
        if self.tray.is_held:
            raise Refusal(
                "held_back",
                "The figures are held back until the operators have given their estimates.",
            )
        if self.tray.automatic is None:
            raise Refusal("no_photo", "This test has no analysed photo. Add one first.")
        self.automatic: Reading = self.tray.automatic

    @cached_property
    def history(self) -> list[Correction]:
        kept = self.tray.corrections.exclude(state=Correction.State.DROPPED)
        return list(kept.select_related("made_by"))

    @property
    def corrections(self) -> list[Correction]:
        return [each for each in self.history if each.state == Correction.State.APPLIED]

    @property
    def undone(self) -> list[Correction]:
        return [each for each in self.history if each.state == Correction.State.UNDONE]

    @cached_property
    def acts(self) -> list[Act]:
        return [stored_act(each.act) for each in self.corrections]

    @property
    def stamp(self) -> str:
        """It changes whenever the figures may, and not for a rerun that reads the same."""
        files = [self.automatic.artefacts[name] for name in (maps.STONES, maps.CLASSES)]
        state = (files, self.automatic.tree_id, [each.pk for each in self.corrections])
        return hashlib.sha256(repr(state).encode()).hexdigest()[:16]

    @property
    def is_confirmed(self) -> bool:
        return self.tray.confirmed is not None and self.tray.confirmed.stamp == self.stamp

    @cached_property
    def maps(self) -> Corrected:
        return self.maps_with()

    @cached_property
    def figures(self) -> Figures:
        return maps.figures_of(self.maps, self.automatic)

    @property
    def preview(self) -> Adopt | None:
        """Unless it was made over an earlier reading, or has been taken."""
        act = Adopt(**self.tray.preview) if self.tray.preview else None
        is_fresh = act and act.over == self.automatic.artefacts[maps.CLASSES]
        return act if is_fresh and act not in self.acts else None

    def maps_with(self, *further: Act) -> Corrected:
        return maps.corrected(self.tray.project_id, self.automatic, [*self.acts, *further])

    def stone_rows(self) -> list[dict[str, Any]]:
        return [
            stone.as_row()
            | {
                "point": self._point_in(stone),
                "excluded": stone.id in self.maps.left_out,
                "reason": act.reason if (act := self.maps.grades.get(stone.id)) else "",
            }
            for stone in self.figures.stones
        ]

    def _point_in(self, stone: Stone) -> tuple[float, float]:
        """Its own pixel nearest to its centre, which for a bent stone may lie outside it."""
        height_px, width_px = self.maps.stone_ids.shape
        box = self.maps.stone_ids[stone.top_px :, stone.left_px :]
        rows, columns = np.nonzero(box[: stone.height_px, : stone.width_px] == stone.id)
        rows, columns = rows + stone.top_px, columns + stone.left_px
        nearest = np.argmin((rows - stone.y_px) ** 2 + (columns - stone.x_px) ** 2)
        return (int(columns[nearest]) + 0.5) / width_px, (int(rows[nearest]) + 0.5) / height_px
