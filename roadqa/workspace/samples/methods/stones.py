"""The stones under the frame at a test point, so that a photo and a scan can show the same ones."""

import numpy as np

from roadqa.workspace.samples import scene
from workers.texture.frame.layout import WINDOW_MM
from workers.texture.photo.simulation.fields import PITCH_MM
from workers.texture.photo.simulation.surface import MIXES, Surface, lay_surface
from workers.texture.synthetic import mean_profile_depth_mm

# The pavement reaches this far under the paper.
OVERLAP_MM = 2


def stones_at(spot: scene.Spot) -> tuple[Surface, np.ndarray]:
    """The stones are sized to give about the spot's depth, and their heights are then trimmed."""
    size_mm = spot.surface.nominal_size_mm
    surface = _laid(spot, size_mm * _shortfall(spot, _laid(spot, size_mm)))
    return surface, surface.heights_mm * _shortfall(spot, surface)


def _laid(spot: scene.Spot, size_mm: float) -> Surface:
    rng = np.random.default_rng([3, int(spot.station_m)])
    columns, rows = (round((side_mm + 2 * OVERLAP_MM) / PITCH_MM) for side_mm in WINDOW_MM)
    return lay_surface(rng, (rows, columns), MIXES[spot.surface.kind], size_mm)


def _shortfall(spot: scene.Spot, surface: Surface) -> float:
    return spot.mpd_mm / mean_profile_depth_mm(surface.heights_mm[::8], PITCH_MM)
