"""One tile of the Web Mercator grid. It is for drawing only: nothing is measured in it."""

import math
from dataclasses import dataclass

import numpy as np
import shapely

from roadqa.results.queries.network import Lines
from roadqa.results.tiles.encoding import EXTENT

MAX_ZOOM = 24
# Lines run this far past the edge, so that a wide one shows no seam.
BUFFER = 128
# At this zoom a metre is three to seven pixels, from the equator to 60°.
METRE_ZOOM = 18
MERCATOR_LIMIT = 85.06


@dataclass(frozen=True)
class Tile:
    z: int
    x: int
    y: int

    @property
    def exists(self) -> bool:
        return self.z <= MAX_ZOOM and max(self.x, self.y) < 2**self.z

    @property
    def level(self) -> int:
        return METRE_ZOOM - self.z

    def box(self, margin: float) -> tuple[float, float, float, float]:
        """West, south, east and north, with a margin in tile widths."""
        west, north = self._degrees(self.x - margin, self.y - margin)
        east, south = self._degrees(self.x + 1 + margin, self.y + 1 + margin)
        return west, south, east, north

    def _degrees(self, x: float, y: float) -> tuple[float, float]:
        rise = math.pi * (1 - 2 * y / 2**self.z)
        return 360 * x / 2**self.z - 180, math.degrees(math.atan(math.sinh(rise)))

    def project(self, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
        rise = np.arcsinh(np.tan(np.radians(np.clip(lat, -MERCATOR_LIMIT, MERCATOR_LIMIT))))
        world = np.column_stack([lon / 360 + 0.5, 0.5 - rise / (2 * np.pi)])
        return (world * 2**self.z - (self.x, self.y)) * EXTENT

    def cut(self, lines: Lines) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The parts of lines within the tile: their rows, each vertex's part, and the vertices."""
        row, xy = lines.row, self.project(self._this_side(lines), lines.lat)
        crosses = np.isin(row, row[((xy < -BUFFER) | (xy > EXTENT + BUFFER)).any(axis=1)])
        rows, part, vertices = _clipped(row[crosses], xy[crosses])
        total = int(row.max(initial=-1)) + 1
        rows = np.concatenate([np.arange(total), rows])
        part = np.concatenate([row[~crosses], part + total])
        return _tidy(rows, part, np.rint(np.vstack([xy[~crosses], vertices])).astype(np.int64))

    def _this_side(self, lines: Lines) -> np.ndarray:
        """A line over the 180th meridian is drawn unbroken, on the side that the tile is on."""
        centre = self._degrees(self.x + 0.5, self.y)[0]
        first = lines.lon[np.searchsorted(lines.row, lines.row)]
        first = first - 360 * np.round((first - centre) / 360)
        return lines.lon - 360 * np.round((lines.lon - first) / 360)


def _clipped(row: np.ndarray, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if not len(row):
        return row, row, xy
    rows, index = np.unique(row, return_inverse=True)
    edges = (-BUFFER, -BUFFER, EXTENT + BUFFER, EXTENT + BUFFER)
    inside = shapely.clip_by_rect(np.asarray(shapely.linestrings(xy, indices=index)), *edges)
    parts, whole = shapely.get_parts(inside, return_index=True)
    vertices, part = shapely.get_coordinates(parts, return_index=True)
    return rows[whole], part, vertices


def _tidy(
    rows: np.ndarray, part: np.ndarray, xy: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Drops vertices that rounding has doubled and lines left with one, and restores the order."""
    moves = (np.diff(part, prepend=-1) != 0) | np.diff(xy, axis=0, prepend=0).any(axis=1)
    part, xy = part[moves], xy[moves]
    kept = np.flatnonzero(np.bincount(part, minlength=len(rows))[part] > 1)
    kept = kept[np.argsort(rows[part[kept]], kind="stable")]
    is_first = np.diff(part[kept], prepend=-1) != 0
    return rows[part[kept][is_first]], np.cumsum(is_first) - 1, xy[kept]
