"""Mean profile depth of a height map: every line is a profile under ISO 13473-1."""

from dataclasses import dataclass

import numpy as np

from workers.contract import Notice
from workers.refusals import CannotAnalyse
from workers.texture import mpd
from workers.texture.mpd import Segments, segments_of_lines
from workers.texture.surface.cleaning import CleanSurface, too_many_spikes
from workers.texture.surface.height_map import BLOCK_CELLS
from workers.texture.surface.settings import SurfaceSettings

EQUAL_SPACING_RATIO = 1.05
# Chance alone does not make one direction of an ungrooved patch this much deeper than the other.
DIRECTIONAL_RATIO = 1.3


@dataclass(frozen=True)
class Direction:
    axis: str
    spacing_mm: float
    segments: Segments

    @property
    def depth_mm(self) -> float:
        """Counts segments with spikes too, so that steep grooves cannot pass for no texture."""
        depths_mm = self.segments.depth_mm[~self.segments.too_many_dropouts]
        return float(depths_mm.mean()) if depths_mm.size else 0.0


@dataclass(frozen=True)
class ProfileDepth:
    mpd_mm: float | None
    note: str
    warnings: list[Notice]


def profile_depth(surface: CleanSurface, settings: SurfaceSettings) -> ProfileDepth:
    axes = (settings.mpd_along,) if settings.mpd_along in ("x", "y") else ("x", "y")
    found = [way for axis in axes if (way := _direction(surface, axis, settings.spike_factor))]
    if not found:
        return ProfileDepth(None, "", [_too_short(surface, axes)])
    if settings.mpd_along == "both":
        found = [_pooled(found)]
    chosen = _chosen(found)
    if chosen.segments.mpd_mm is None:
        raise _too_few_valid(chosen.segments, settings.spike_factor)
    valid = chosen.segments.valid
    note = f"ISO 13473-1 along {chosen.axis}; {valid.sum():,} of {valid.size:,} segments valid"
    return ProfileDepth(chosen.segments.mpd_mm, note, _directional(found, chosen))


def _pooled(found: list[Direction]) -> Direction:
    segments = Segments.joined([direction.segments for direction in found])
    return Direction(" and ".join(each.axis for each in found), found[0].spacing_mm, segments)


def _chosen(found: list[Direction]) -> Direction:
    """The finer direction. With equal spacings x, unless y crosses grooves that x runs along."""
    x, y = found[0], found[-1]
    if max(x.spacing_mm, y.spacing_mm) > EQUAL_SPACING_RATIO * min(x.spacing_mm, y.spacing_mm):
        return min(found, key=lambda direction: direction.spacing_mm)
    return y if y.depth_mm > DIRECTIONAL_RATIO * x.depth_mm else x


def _direction(surface: CleanSurface, axis: str, spike_factor: float) -> Direction | None:
    lines, inside, holes = surface.map, surface.inside, surface.holes
    if axis == "y":
        lines, inside, holes = lines.transposed(), inside.T, holes.T
    if lines.spacing_mm > mpd.COARSEST_SPACING_MM:
        return None
    parts = []
    for rows, span in _runs(inside, lines.spacing_mm):
        heights_mm = lines.heights_mm[rows, span].astype(float)
        heights_mm[holes[rows, span] | ~inside[rows, span]] = np.nan
        found = segments_of_lines(heights_mm, lines.spacing_mm, spike_factor)
        shares = found.dropout_share.ravel(), found.spike_share.ravel()
        parts.append(Segments(found.depth_mm.ravel(), *shares))
    if not any(part.depth_mm.size for part in parts):
        return None
    return Direction(axis, lines.spacing_mm, Segments.joined(parts))


def _runs(inside: mpd.Flags, spacing_mm: float) -> list[tuple[mpd.Indices, slice]]:
    """Batches of lines that enter and leave the outline together, and might hold a segment."""
    ends = np.column_stack(
        [inside.argmax(axis=1), inside.shape[1] - inside[:, ::-1].argmax(axis=1)]
    )
    runs = []
    for start, stop in np.unique(ends, axis=0):
        if (stop - start) * spacing_mm >= mpd.SHORTEST_SEGMENT_MM:
            rows = np.flatnonzero((ends == (start, stop)).all(axis=1))
            batches = min(rows.size, 1 + rows.size * (stop - start) // BLOCK_CELLS)
            runs += [(batch, slice(start, stop)) for batch in np.array_split(rows, batches)]
    return runs


def _directional(found: list[Direction], chosen: Direction) -> list[Notice]:
    depths_mm = [direction.depth_mm for direction in found]
    if max(depths_mm) <= DIRECTIONAL_RATIO * min(depths_mm) or not min(
        direction.segments.depth_mm.size - direction.segments.too_many_dropouts.sum()
        for direction in found
    ):
        return []
    message = (
        f"The texture is directional: {depths_mm[0]:.2f} mm deep along x and {depths_mm[1]:.2f} mm "
        f"along y. MPD is taken along {chosen.axis}; choose the other direction if traffic runs so."
    )
    return [Notice("directional_texture", message)]


def _too_short(surface: CleanSurface, axes: tuple[str, ...]) -> Notice:
    return Notice(
        "too_short_for_mpd",
        f"No MPD or estimated MTD: they need lines at least {mpd.SHORTEST_SEGMENT_MM:.0f} mm long "
        f"with points 1 mm apart or closer, and this {surface.map.x_mm[-1]:.0f} × "
        f"{surface.map.y_mm[-1]:.0f} mm patch has none along {' or '.join(axes)}.",
    )


def _too_few_valid(segments: Segments, spike_factor: float) -> CannotAnalyse:
    if segments.too_many_spikes.sum() > segments.too_many_dropouts.sum():
        share = segments.spike_share[~segments.valid].mean()
        return too_many_spikes(f"Most 100 mm segments hold about {share:.0%} spikes", spike_factor)
    return CannotAnalyse(
        "too_many_dropouts",
        f"{segments.too_many_dropouts.mean():.0%} of the 100 mm segments have over "
        f"{mpd.MOST_DROPOUTS:.0%} of their points missing, and MPD needs half of them whole. "
        "Scan again with the surface dry and shaded, or with a longer exposure.",
    )
