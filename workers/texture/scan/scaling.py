"""From a scan in its file's own terms to a height map in millimetres."""

import math
from dataclasses import dataclass, field
from typing import Any

from workers.contract import Notice, Progress
from workers.formats.scans.shapes import Cloud, Grid, Scan
from workers.geometry.units import mm_per
from workers.refusals import NeedsAnswer
from workers.texture.scan import clouds, units
from workers.texture.scan.gridding import gridded
from workers.texture.scan.markers import blank_markers
from workers.texture.scan.spec import ScanSettings
from workers.texture.scan.units import Footprint
from workers.texture.surface.cleaning import STEEPEST_TILT_DEG
from workers.texture.surface.height_map import HeightMap

# Enough for any instrument, and few enough to drop the noise of single-precision coordinates.
SPACING_DIGITS = 6


@dataclass
class Scaling:
    """Keeps account of each thing that the settings left open and how it was settled."""

    name: str
    settings: ScanSettings
    inferred: dict[str, Any] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)

    def height_map(self, scan: Scan, progress: Progress) -> HeightMap:
        """Uses up `scan`, whose arrays are changed in place."""
        self._blank_markers(scan)
        if isinstance(scan, Grid):
            self._apply_level_height(scan)
            return self._from_grid(scan, trust_steps=False)
        self._face_up(scan)
        if grid := clouds.on_lattice(scan):
            numbered = grid.x_step == grid.y_step == 1 and not grid.xy_unit
            return self._from_grid(grid, trust_steps=not numbered)
        return self._from_scatter(scan, progress)

    def _blank_markers(self, scan: Scan) -> None:
        if (
            scan.heights.size
            and (marker := blank_markers(scan.heights, self.settings.no_data)) is not None
        ):
            self.inferred["no_data"] = marker
            message = (
                f"{marker:g} lies far from every other height, and was read as a missing point."
            )
            self.notices.append(Notice("no_data_inferred", message))

    def _apply_level_height(self, grid: Grid) -> None:
        level_height = self.settings.height_scale or grid.level_height
        # Whole micrometres are heights as they stand. Whole millimetres would be too coarse.
        in_fine_unit = (self.settings.unit or grid.unit) in ("um", "nm")
        if grid.in_levels and not level_height and not in_fine_unit:
            raise NeedsAnswer(
                "height_scale_unknown",
                f"{self.name} holds grey levels, and does not say what height one level is. Give "
                "that from the scanner's export settings. A photograph has no heights.",
                "height_scale",
            )
        if level_height and not self.settings.height_scale:
            self.inferred["height_scale"] = level_height
        grid.heights *= level_height or 1

    def _face_up(self, cloud: Cloud) -> None:
        cloud.points = clouds.tidied(cloud.points)
        xy_unit = self.settings.xy_unit or cloud.xy_unit
        if xy_unit and xy_unit != (self.settings.unit or cloud.unit or xy_unit):
            return
        cloud.points, angle_deg = clouds.turned_level(cloud.points, STEEPEST_TILT_DEG)
        if angle_deg:
            message = (
                f"z was not the height, so the points were turned {angle_deg:.0f}° to lie level. "
                "If the stones point down in the picture, say that larger values are down."
            )
            self.notices.append(Notice("turned_level", message))

    def _from_grid(self, grid: Grid, trust_steps: bool) -> HeightMap:
        steps = [step for step in (grid.x_step, grid.y_step) if step]
        from_file = bool(steps) and (trust_steps or not self.settings.spacing_mm)
        if not self.settings.spacing_mm and not grid.x_step:
            raise self._needs_spacing("spacing_mm", "columns")
        footprint = _footprint(grid) if from_file else None
        unit = self._unit(grid, footprint)
        grid.heights *= self._sign * mm_per(unit)
        if footprint:
            spacings_mm = self._stated_spacings_mm(grid, self._xy_unit(grid, footprint, unit))
        else:
            spacings_mm = self._given_spacings_mm(grid, unit)
        if not trust_steps and self.settings.row_spacing_mm:
            spacings_mm = spacings_mm[0], self.settings.row_spacing_mm
        return HeightMap(grid.heights, *self._recorded(*spacings_mm))

    def _stated_spacings_mm(self, grid: Grid, xy_unit: str) -> tuple[float, float]:
        if not grid.y_step and not self.settings.row_spacing_mm:
            raise self._needs_spacing("row_spacing_mm", "rows")
        return (grid.x_step or 0) * mm_per(xy_unit), (grid.y_step or 0) * mm_per(xy_unit)

    def _given_spacings_mm(self, grid: Grid, unit: str) -> tuple[float, float]:
        """Where no row spacing is given, the file's own still counts."""
        spacing_mm = self.settings.spacing_mm or 0
        if grid.x_step and grid.y_step:
            return spacing_mm, spacing_mm * grid.y_step / grid.x_step
        if grid.y_step and not self.settings.row_spacing_mm:
            return spacing_mm, grid.y_step * mm_per(self._xy_unit(grid, _footprint(grid), unit))
        return spacing_mm, spacing_mm

    def _from_scatter(self, cloud: Cloud, progress: Progress) -> HeightMap:
        footprint = units.footprint_of_cloud(cloud)
        unit = self._unit(cloud, footprint)
        cloud.points[:2] *= mm_per(self._xy_unit(cloud, footprint, unit))
        cloud.points[2] *= self._sign * mm_per(unit)
        surface = gridded(cloud.points, self.settings.spike_factor, progress)
        self._recorded(surface.spacing_mm, surface.row_spacing_mm)
        return surface

    @property
    def _sign(self) -> int:
        return 1 if self.settings.z_direction == "up" else -1

    def _unit(self, scan: Scan, footprint: Footprint | None) -> str:
        if given := self.settings.unit:
            if scan.unit not in (None, given):
                message = (
                    f"{self.name} says its heights are in {scan.unit}; {given} was used, as set."
                )
                self.notices.append(Notice("unit_overridden", message))
            return given
        xy_unit = self.settings.xy_unit or scan.xy_unit
        unit = self.inferred["unit"] = scan.unit or units.infer_unit(
            scan, footprint, xy_unit, self.name
        )
        if not scan.unit:
            message = (
                f"No unit is named. Heights were read as {unit}, the one that fits a pavement."
            )
            self.notices.append(Notice("unit_inferred", message))
        return unit

    def _xy_unit(self, scan: Scan, footprint: Footprint, unit: str) -> str:
        if self.settings.xy_unit:
            return self.settings.xy_unit
        xy_unit = self.inferred["xy_unit"] = scan.xy_unit or units.infer_xy_unit(footprint, unit)
        if not scan.xy_unit and xy_unit != unit:
            message = f"x and y were read as {xy_unit}: in {unit} they would be no texture scan."
            self.notices.append(Notice("xy_unit_inferred", message))
        return xy_unit

    def _recorded(self, spacing_mm: float, row_spacing_mm: float) -> tuple[float, float]:
        used = {"spacing_mm": _rounded(spacing_mm), "row_spacing_mm": _rounded(row_spacing_mm)}
        for setting, used_mm in used.items():
            if (given_mm := getattr(self.settings, setting)) is None:
                self.inferred[setting] = used_mm
            elif not math.isclose(given_mm, used_mm, rel_tol=0.01):
                message = (
                    f"The points give a spacing of {used_mm:g} mm, so {given_mm:g} mm was not used."
                )
                self.notices.append(Notice("spacing_not_used", message))
        return used["spacing_mm"], used["row_spacing_mm"]

    def _needs_spacing(self, setting: str, lines: str) -> NeedsAnswer:
        return NeedsAnswer(
            "spacing_unknown",
            f"{self.name} does not say how far apart its {lines} are. Give that spacing in mm, "
            "from the scanner's settings.",
            setting,
        )


def _footprint(grid: Grid) -> Footprint:
    rows, columns = grid.heights.shape
    sides = [(step, count) for step, count in ((grid.x_step, columns), (grid.y_step, rows)) if step]
    return Footprint(min(step for step, _ in sides), max(step * count for step, count in sides))


def _rounded(spacing_mm: float) -> float:
    return float(f"{spacing_mm:.{SPACING_DIGITS}g}")
