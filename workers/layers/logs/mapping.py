"""Which columns of which tables are used: those that were named, or else the likeliest."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from workers.formats.cells import shown
from workers.formats.logger_tables import LoggerTable
from workers.formats.tracks.columns import FixColumns
from workers.layers.logs.bundle import Bundle
from workers.layers.logs.findings import Findings
from workers.layers.logs.roles import (
    ACCEL,
    GRAVITY,
    GYRO,
    LABEL,
    ODOMETER,
    SPEED,
    TOF,
    TOF_STATUS,
    Source,
    is_wheel,
    sources_in,
)
from workers.layers.logs.settings import NOT_USED, LogSettings
from workers.layers.logs.units import unit_of_gravity
from workers.refusals import CannotRead, NeedsAnswer

SETTINGS = {
    ACCEL: "accel_columns",
    GYRO: "gyro_columns",
    TOF: "tof_column",
    SPEED: "speed_column",
    LABEL: "label_column",
}
_COUNTS: dict[str, tuple[int, ...]] = {
    "accel_columns": (3,),
    "gyro_columns": (3,),
    "position_columns": (2,),
    "speed_column": (1, 2, 4),
}
_NAMES = {
    ACCEL: "an accelerometer",
    GYRO: "a gyroscope",
    TOF: "a distance sensor",
    SPEED: "speed",
    GRAVITY: "gravity",
}


@dataclass
class Mapping:
    sources: dict[str, Source] = field(default_factory=dict)
    fixes: FixColumns | None = None


def map_columns(bundle: Bundle, settings: LogSettings, findings: Findings) -> Mapping:
    found = [pair for table in bundle.tables for pair in sources_in(table)]
    _refuse_several_logs(found)
    gyros = [source.table for role, source in found if role == GYRO] or bundle.tables
    found = [(role, one) for role, one in found if role != LABEL or one.table in gyros]
    mapping = Mapping(_likeliest(found), _fix_columns(bundle, settings))
    for role, setting in SETTINGS.items():
        proposed = mapping.sources.pop(role, None)
        if given := getattr(settings, setting):
            proposed = _named(bundle, setting, given, proposed)
        elif proposed and len(proposed.headings[0]) > 1:
            findings.infer(setting, ", ".join(proposed.headings), "By the headings.")
        mapping.sources |= {role: proposed} if proposed else {}
    _refuse_incomplete(bundle, mapping)
    _drop_needless(mapping.sources, settings)
    return mapping


def _likeliest(found: list[tuple[str, Source]]) -> dict[str, Source]:
    def rank(role: str, source: Source) -> tuple[bool, ...]:
        return (
            role != ACCEL or _has_gravity(source),
            "uncalibrated" not in source.table.title.lower(),
            role != SPEED or is_wheel(source),
        )

    roles = {role for role, _ in found}
    return {
        role: max((one for its, one in found if its == role), key=partial(rank, role))
        for role in sorted(roles)
    }


def _has_gravity(source: Source) -> bool:
    numbers = np.array([source.table.numbers(column) for column in source.columns]).T
    numbers = numbers[np.isfinite(numbers).all(axis=1)]
    return bool(len(numbers)) and unit_of_gravity(np.median(numbers, axis=0)) is not None


def _drop_needless(sources: dict[str, Source], settings: LogSettings) -> None:
    is_rangers = TOF in sources and TOF_STATUS in sources
    needless = {
        GRAVITY: _has_gravity(sources[ACCEL]),
        TOF_STATUS: not is_rangers or sources[TOF].table is not sources[TOF_STATUS].table,
        ODOMETER: SPEED in sources or settings.speed_column is not None,
    }
    for role in (role for role, is_needless in needless.items() if is_needless):
        sources.pop(role, None)
    # A table of fixes alone is read as a track, with its speed and a phone's own distance.
    for role in (SPEED, TOF):
        if role in sources and _is_only_fixes(sources[role].table, sources):
            del sources[role]


def _is_only_fixes(table: LoggerTable, sources: dict[str, Source]) -> bool:
    return table is not sources[GYRO].table and FixColumns.of(table) is not None


def _fix_columns(bundle: Bundle, settings: LogSettings) -> FixColumns | None:
    if not settings.position_columns:
        return next(filter(None, map(FixColumns.of, bundle.tables)), None)
    if source := _named(bundle, "position_columns", settings.position_columns, None):
        return FixColumns.of(source.table, dict(zip(("lat", "lon"), source.columns, strict=True)))
    return None


def column_named(table: LoggerTable, name: str) -> int | None:
    """By its heading in any case, or by its number from 1."""
    headings = [heading.strip().casefold() for heading in table.headings]
    if name.strip().casefold() in headings:
        return headings.index(name.strip().casefold())
    is_number = name.strip().isdecimal() and len(name) < 6
    return int(name) - 1 if is_number and 0 < int(name) <= len(headings) else None


def _named(bundle: Bundle, setting: str, given: str, proposed: Source | None) -> Source | None:
    if given.strip().lower() == NOT_USED:
        return None
    counts = _COUNTS.get(setting, (1,))
    for table in [proposed.table, *bundle.tables] if proposed else bundle.tables:
        for names in ([given], given.split(",")):
            columns = [at for name in names if (at := column_named(table, name)) is not None]
            if len(set(columns)) == len(names) and len(names) in counts:
                return Source(table, tuple(columns))
    raise no_such_column(bundle, setting, given)


def no_such_column(bundle: Bundle, setting: str, given: str) -> NeedsAnswer:
    title, count = LogSettings.model_fields[setting].title, _COUNTS.get(setting, (1,))[0]
    return NeedsAnswer(
        "no_such_column",
        f"{title}: {shown(given)} does not name {count} of the columns of {bundle.name}, which "
        f"are {_listed(bundle)}.",
        setting,
    )


def _listed(bundle: Bundle) -> str:
    headings = list(dict.fromkeys(name for table in bundle.tables for name in table.headings))
    return ", ".join(map(shown, headings[:16])) + ", and more" * (len(headings) > 16)


def _refuse_several_logs(found: list[tuple[str, Source]]) -> None:
    gyros = {one.table.file.path: one.table for role, one in found if role == GYRO}
    tables = [table for table in gyros.values() if "uncalibrated" not in table.title.lower()]
    if len(tables) > 1:
        raise CannotRead(
            "several_logs",
            f"{tables[0].file.name} and {tables[1].file.name} each hold a gyroscope, so they are "
            "two surveys. Send each alone, with its own track.",
        )


def _refuse_incomplete(bundle: Bundle, mapping: Mapping) -> None:
    lacking = [role for role in (GYRO, ACCEL) if role not in mapping.sources]
    if not lacking:
        return
    held = [name for role, name in _NAMES.items() if role in mapping.sources]
    held += ["a GPS track"] * bool(bundle.tracks or mapping.fixes)
    lacks = " and ".join(_NAMES[role] for role in lacking)
    opening = f"{bundle.name} {'has ' + ' and '.join(held) + ' but ' if held else ''}lacks {lacks}"
    used = sum(len(source.columns) for source in mapping.sources.values())
    if max((table.layout.width for table in bundle.tables), default=0) - used > 3 * len(lacking):
        raise NeedsAnswer(
            f"no_{lacking[0]}_columns",
            f"{opening}, as far as its headings show: {_listed(bundle)}. If it is there, name its "
            "columns for x, y and z.",
            SETTINGS[lacking[0]],
        )
    raise CannotRead(
        "no_gyroscope" if GYRO in lacking else "no_accelerometer",
        f"{opening}. Steps are found from pitch, which needs three axes of both accelerometer and "
        "gyroscope. Send it together with the rest of the same recording.",
    )
