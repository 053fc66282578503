"""A centreline as its file gives it, before it has been put on the earth."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from pyproj import Proj
from pyproj.exceptions import ProjError

from workers.contract import Notice
from workers.geometry import crs as systems
from workers.geometry.centreline import Centreline, geodesic_distances
from workers.geometry.elements import polyline
from workers.geometry.stations import Stationing
from workers.geometry.units import METRES_PER_UNIT, UNIT_NAMES
from workers.refusals import CannotRead, NeedsAnswer

LONGEST_ROAD_M = 5_000_000
# Survey grids are truer than this. Lines in any other projection are measured on the ground.
GRID_SCALE_ERROR = 0.0025
DESIGN_SCALE_ERROR = 0.01
PLAUSIBLE_WITHIN_M = 50_000


@dataclass(frozen=True, eq=False)
class Alignment:
    """`x` and `y` are easting and northing, or longitude and latitude, as in the file.

    A design (LandXML) has coordinates in `unit` and distances of its own. Any other line is in
    the unit of its coordinate system, and has a true length only once that is known.
    """

    name: str
    x: np.ndarray
    y: np.ndarray
    distance_m: np.ndarray
    stationing: Stationing
    unit: str = "m"
    crs: str | None = None
    warnings: tuple[Notice, ...] = ()
    is_design: bool = False
    element_ends_m: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        if not self.length_m > 0:
            raise CannotRead("no_length", f"“{self.name}” has no length. Choose another line.")
        if self.has_length and self.length_m > LONGEST_ROAD_M:
            raise CannotRead(
                "too_long",
                f"“{self.name}” is {self.length_m / 1000:,.0f} km long, and the limit is "
                f"{LONGEST_ROAD_M / 1000:,.0f} km. Check its units and coordinate system.",
            )

    @classmethod
    def from_points(cls, name: str, points: np.ndarray) -> "Alignment":
        along = polyline(points[:, 0] + 1j * points[:, 1]).distance_m
        return cls(name, points[:, 0], points[:, 1], along, Stationing(float(along[-1])))

    @property
    def length_m(self) -> float:
        return self.stationing.length_m

    @property
    def has_length(self) -> bool:
        """False while the unit is unknown: distances are then in the file's own numbers."""
        return self.is_design or self.crs is not None

    @property
    def in_degrees(self) -> bool:
        return self.crs is not None and systems.parse_crs(self.crs).is_geographic

    def with_warning(self, code: str, message: str) -> "Alignment":
        return replace(self, warnings=(*self.warnings, Notice(code, message)))

    def in_crs(self, crs: str | None) -> "Alignment":
        """The line in the given system, or else its own, checked and with true distances.

        A map grid means nothing to a line in degrees, which keeps its own system.
        """
        if not crs or (self.in_degrees and systems.parse_crs(crs).is_projected):
            crs = self.crs
        if crs is None:
            raise NeedsAnswer(
                "crs_needed",
                f"The file names no coordinate system that fits “{self.name}”. Give its EPSG "
                "code, such as EPSG:27700; the designer or surveyor will have it.",
                "crs",
            )
        crs = systems.tidy_crs(crs)
        ground_m = geodesic_distances(*self._lonlat(crs))
        placed = self._checked(crs, ground_m) if self.is_design else self._measured(crs, ground_m)
        return replace(placed, warnings=tuple(w for w in self.warnings if w.code != "crs_ignored"))

    def in_file_crs(self, crs: str | None) -> "Alignment":
        """A system that the file names but that does not fit is left for the user to give."""
        try:
            return self.in_crs(crs) if crs else self
        except NeedsAnswer as refusal:
            return self.with_warning(
                "crs_ignored", f"The file's coordinate system was not used. {refusal.message}"
            )

    def centreline(self, crs: str | None = None) -> Centreline:
        placed = self.in_crs(crs)
        return Centreline(*placed._lonlat(str(placed.crs)), placed.distance_m)

    def coordinates_at(self, distance_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        x, y = (np.interp(distance_m, self.distance_m, axis) for axis in (self.x, self.y))
        return x, y

    def to_grid_factor(self, crs: str) -> float:
        """What takes the file's coordinates to the system's unit."""
        if not self.is_design:
            return 1.0
        factor = METRES_PER_UNIT[self.unit] / systems.metres_per_unit(crs)
        # Design programs write "foot" for either foot, so the grid says which is meant.
        return 1.0 if self.unit == "ft" and math.isclose(factor, 1, rel_tol=1e-4) else factor

    def _lonlat(self, crs: str) -> tuple[np.ndarray, np.ndarray]:
        factor = self.to_grid_factor(crs)
        return systems.to_lonlat(crs, self.x * factor, self.y * factor)

    def _checked(self, crs: str, ground_m: np.ndarray) -> "Alignment":
        if not math.isclose(ground_m[-1], self.length_m, rel_tol=DESIGN_SCALE_ERROR, abs_tol=1):
            raise NeedsAnswer(
                "crs_distorts",
                f"In {systems.crs_name(crs)} “{self.name}” would be {ground_m[-1]:.0f} m long on "
                f"the ground, not {self.length_m:.0f} m. Choose the grid that it was designed in.",
                "crs",
            )
        return replace(self, crs=crs)

    def _measured(self, crs: str, ground_m: np.ndarray) -> "Alignment":
        along_m, unit = ground_m, "m"
        if systems.parse_crs(crs).is_projected:
            unit_m = systems.metres_per_unit(crs)
            unit = next((k for k in UNIT_NAMES if math.isclose(METRES_PER_UNIT[k], unit_m)), "m")
            grid_m = polyline(self.x + 1j * self.y).distance_m * unit_m
            is_true = math.isclose(grid_m[-1], ground_m[-1], rel_tol=GRID_SCALE_ERROR)
            along_m = grid_m if is_true and "Pseudo" not in systems.crs_name(crs) else ground_m
        stationing = replace(self.stationing, length_m=float(along_m[-1]))
        return replace(self, crs=crs, unit=unit, distance_m=along_m, stationing=stationing)

    def as_json(self) -> dict[str, Any]:
        decimals = 5 if self.has_length and not self.in_degrees else 10
        return {
            "name": self.name,
            "x": np.round(self.x, decimals).tolist(),
            "y": np.round(self.y, decimals).tolist(),
            "distance_m": [*np.round(self.distance_m[:-1], decimals).tolist(), self.length_m],
            "start_station_m": self.stationing.start_station_m,
            "equations": self.stationing.equations_as_json(),
            "unit": self.unit,
            "crs": self.crs,
            "warnings": [asdict(warning) for warning in self.warnings],
            "is_design": self.is_design,
            "element_ends_m": list(self.element_ends_m),
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Alignment":
        x, y, distance_m = (np.array(stored[key], dtype=float) for key in ("x", "y", "distance_m"))
        stations = float(distance_m[-1]), stored["start_station_m"], stored["equations"]
        return cls(
            stored["name"],
            x,
            y,
            distance_m,
            Stationing.from_json(*stations),
            unit=stored["unit"],
            crs=stored["crs"],
            warnings=tuple(Notice(**warning) for warning in stored["warnings"]),
            is_design=stored["is_design"],
            element_ends_m=tuple(stored["element_ends_m"]),
        )


def plausible_crs(
    alignment: Alignment, near_lonlat: tuple[float, float], limit: int = 10
) -> list[tuple[str, str]]:
    """Codes and names of the grids that put the line near a known place, the most local first.

    Grids that differ only in datum cannot be told apart, so a person must still choose.
    """
    found = systems.grids_at(*near_lonlat)
    return [grid for grid in found if _is_near(alignment, grid[0], near_lonlat)][:limit]


def _is_near(alignment: Alignment, code: str, lonlat: tuple[float, float]) -> bool:
    try:
        x, y = Proj(systems.parse_crs(code))(*lonlat)
    except ProjError:
        return False
    factor = alignment.to_grid_factor(code)
    away = np.hypot(alignment.x * factor - x, alignment.y * factor - y).min()
    return bool(away * systems.metres_per_unit(code) <= PLAUSIBLE_WITHIN_M)
