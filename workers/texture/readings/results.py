"""The readings in each row, reduced to results."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from workers.contract import Row
from workers.formats.cells import shown
from workers.refusals import CannotAnalyse, NeedsAnswer
from workers.texture.readings import measures, reduction
from workers.texture.readings.columns import is_result
from workers.texture.readings.fields import Column, Fault, Source
from workers.texture.readings.vocabulary import number_in, temperature_c_in, wheel_path_in

# A sheet's own result may differ from ours by its rounding, and no more, without a warning.
_ROUNDING = {"mtd_mm": 0.051, "bpn": 0.51, "bpn20": 1.01}
_CHECKS = {
    "mtd_mm": reduction.checked_depth_mm,
    "mpd_mm": reduction.checked_depth_mm,
    "bpn": reduction.checked_bpn,
    "bpn20": reduction.checked_bpn,
}
_RAW_MEASURES = {
    "length": ("length_mm", measures.PATCH_SIZE),
    "width": ("width_mm", measures.PATCH_SIZE),
    "volume": ("volume_ml", measures.VOLUME),
    "remaining_volume": ("remaining_ml", measures.VOLUME),
    "temperature": ("temperature_c", measures.TEMPERATURE),
}
_SAND_KEYS = ("diameters_mm", "length_mm", "width_mm", "remaining_ml")
_PENDULUM_KEYS = ("swings", "bpn", "bpn20")


class WheelPathReadings:
    """The parsed columns that belong to one wheel path, or to none."""

    def __init__(self, path: str | None, columns: dict[str, list[Any]], source: Source):
        self.path, self.columns, self.source = path, columns, source
        self._steps: list[Callable[[Row, Row, int], None]] = []
        if not columns.keys().isdisjoint(_SAND_KEYS):
            self._steps.append(self._sand_patch)
        if not columns.keys().isdisjoint(_PENDULUM_KEYS):
            self._steps.append(self._pendulum)
        self._has_volumes = any(columns.get("volume_ml", ()))
        self._stated = [key for key in columns if key in source.settings.result_keys]

    def results(self, index: int, row: int) -> Row | None:
        """None where the row has nothing to read; empty where nothing in it could be judged."""
        found: Row = {}
        is_blank = True
        for key in self._stated:
            if (value := self.columns[key][index]) is not None:
                is_blank = False
                try:
                    found[key] = _CHECKS.get(key, float)(_sound(value))
                except CannotAnalyse as refusal:
                    self.source.warn(row, refusal.code, refusal.message)
        if self._steps:
            cells = {key: values[index] for key, values in self.columns.items()}
            is_blank = is_blank and all(cells.get(key) is None for key in (*_SAND_KEYS, "swings"))
            self._reduce(cells, found, row)
        return None if is_blank else found

    def _reduce(self, cells: Row, found: Row, row: int) -> None:
        for step in self._steps:
            try:
                step(cells, found, row)
            except CannotAnalyse as refusal:
                self.source.warn(row, refusal.code, refusal.message)

    def _sand_patch(self, cells: Row, found: Row, row: int) -> None:
        raw = {key: cells[key] for key in _SAND_KEYS if cells.get(key) is not None}
        volume_ml = _either(cells.get("volume_ml"), self.source.settings.volume_ml)
        if not raw or (volume_ml is None and "mtd_mm" in found):
            return
        stated = found.pop("mtd_mm", None)
        raw = {key: _sound(value) for key, value in (raw | {"volume_ml": volume_ml}).items()}
        if volume_ml is None:
            raise self._no_volume()
        if "remaining_ml" in cells and raw.keys().isdisjoint(("remaining_ml", "diameters_mm")):
            raise CannotAnalyse(
                "no_volume", "The sand left over is blank. Fill it in, if only as 0."
            )
        found["mtd_mm"] = _mtd_mm(raw)
        found.setdefault("raw", {}).update(raw)
        self._compare("mtd_mm", stated, found["mtd_mm"], row)

    def _no_volume(self) -> CannotAnalyse | NeedsAnswer:
        if self._has_volumes:
            return CannotAnalyse("no_volume", "It has no sand volume. Fill it in.")
        return NeedsAnswer(
            "volume_needed",
            f"{self.source.place} gives the size of each sand patch, but not the volume of sand. "
            "Give it in mL; 25 and 50 are the usual cylinders.",
            "volume_ml",
        )

    def _pendulum(self, cells: Row, found: Row, row: int) -> None:
        settings = self.source.settings
        if swings := cells.get("swings"):
            stated, stated20 = found.pop("bpn", None), found.pop("bpn20", None)
            found["bpn"] = reduction.pendulum_bpn(
                _sound(swings), settings.swing_count, settings.swing_tolerance_bpn
            )
            found.setdefault("raw", {})["swings"] = swings
            self._compare("bpn", stated, found["bpn"], row)
        else:
            stated20 = found.get("bpn20")
        if "bpn" in found:
            self._correct(_sound(cells.get("temperature_c")), stated20, found, row)

    def _correct(self, read_c: float | None, stated: float | None, found: Row, row: int) -> None:
        """A sheet's own BPN20 stands, unless its swings and temperature let us work it out."""
        table = self.source.settings.temperature_table
        temperature_c = _either(read_c, self.source.settings.temperature_c)
        if temperature_c is not None:
            found.setdefault("raw", {})["temperature_c"] = temperature_c
        bpn20 = reduction.bpn_at_20c(found["bpn"], temperature_c, table)
        if bpn20 is not None:
            found.setdefault("bpn20", bpn20)
            self._compare("bpn20", stated, bpn20, row)
        elif stated is not None:
            found["bpn20"] = stated
        else:
            self.source.warn(row, "no_bpn20", reduction.why_no_bpn20(temperature_c, table))

    def _compare(self, key: str, stated: float | None, worked: float, row: int) -> None:
        if stated is not None and abs(stated - worked) > _ROUNDING[key]:
            name = key.removesuffix("_mm").upper()
            message = f"The sheet's {name} is {stated:g}, but its readings give {worked:.3g}."
            self.source.warn(row, "sheet_differs", f"{message} Check both.")


def read_wheel_paths(columns: list[Column], source: Source) -> list[WheelPathReadings]:
    raw = _raw_columns(columns, source)
    by_path: dict[str | None, dict[str, list[Any]]] = defaultdict(dict)
    for column in filter(lambda column: is_result(column.role), columns):
        key, _, chosen = column.role.partition(":")
        parsed = by_path[chosen or wheel_path_in(column.name)]
        parsed[key] = _merged(parsed.get(key), _read_result(column, key, source), column, source)
        if key == "bpn" and (degrees := temperature_c_in(column.name)) is not None:
            parsed["temperature_c"] = [degrees] * len(column.cells)
    if not raw.keys().isdisjoint((*_SAND_KEYS, "swings")):
        by_path[None] = raw | by_path[None]
    shared = {key: raw[key] for key in raw.keys() & {"temperature_c"}}
    return [WheelPathReadings(path, shared | parsed, source) for path, parsed in by_path.items()]


def _merged(
    earlier: list[Any] | None, later: list[Any], column: Column, source: Source
) -> list[Any]:
    """Two columns may give one quantity only if no row fills both."""
    if earlier is None:
        return later
    if any(a is not None and b is not None for a, b in zip(earlier, later, strict=True)):
        raise NeedsAnswer(
            "two_columns",
            f"{source.place}: {shown(column.name)} and an earlier column give the same quantity. "
            "Say which wheel path each is for, or leave one out.",
            "mapping",
        )
    return list(map(_either, earlier, later))


def _read_result(column: Column, key: str, source: Source) -> list[Any]:
    if key in ("mtd_mm", "mpd_mm"):
        return measures.read_measures([column], measures.DEPTH, source)[0]
    if key in ("bpn", "bpn20"):
        return measures.read_plain(column, source)
    unit = next(own.unit for own in source.settings.quantities if own.key == key)
    return measures.read_own(column, unit, source)


def _raw_columns(columns: list[Column], source: Source) -> dict[str, list[Any]]:
    by_role = defaultdict(list)
    # Swings count in the order that they were made, whatever the order of their columns.
    for column in sorted(columns, key=lambda column: number_in(column.name)):
        by_role[column.role].append(column)
    raw = {}
    if diameters := by_role["diameter"]:
        lists = measures.read_measures(diameters, measures.PATCH_SIZE, source, as_lists=True)
        raw["diameters_mm"] = _joined(lists)
    if swings := by_role["swing"]:
        raw["swings"] = _joined([measures.read_plain(each, source, True) for each in swings])
    needs_temperature = any(column.role.partition(":")[0] in ("swing", "bpn") for column in columns)
    needed = {"temperature": needs_temperature, "volume": diameters or by_role["width"]}
    for role, (key, measure) in _RAW_MEASURES.items():
        if by_role[role] and needed.get(role, True):
            # The sand left over is too little to show its unit, and shares the full volume's.
            kin = by_role[role] + (by_role["volume"] if role == "remaining_volume" else [])
            raw[key] = measures.read_measures(kin, measure, source)[0]
    return raw


def _joined(columns: list[list[Any]]) -> list[Any]:
    """Each row's lists as one list, or its first fault."""
    return [
        next((cell for cell in cells if isinstance(cell, Fault)), None)
        or [number for cell in cells for number in cell or ()]
        or None
        for cells in zip(*columns, strict=True)
    ]


def _mtd_mm(raw: Row) -> float:
    if "diameters_mm" in raw:
        return reduction.sand_patch_mtd_mm(raw["volume_ml"], raw["diameters_mm"])
    if "length_mm" not in raw or "width_mm" not in raw:
        raise CannotAnalyse("no_patch_size", "It needs diameters, or a length and a width.")
    return reduction.rectangle_mtd_mm(
        raw["volume_ml"], raw.get("remaining_ml", 0), raw["length_mm"], raw["width_mm"]
    )


def _sound(value: Any) -> Any:
    if type(value) is Fault:
        raise CannotAnalyse("bad_cell", f"{value.message} Correct it, or leave it blank.")
    return value


def _either(first: Any, second: Any) -> Any:
    return second if first is None else first
