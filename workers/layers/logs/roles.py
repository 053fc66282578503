"""What each of a table's columns seems to be, from its heading and the table's name."""

import re
from dataclasses import dataclass

from workers.formats.logger_headings import logger_heading
from workers.formats.logger_tables import LoggerTable
from workers.formats.logger_times import is_time_heading
from workers.formats.tracks.columns import fix_role

ACCEL, GYRO, GRAVITY = "accel", "gyro", "gravity"
TOF, TOF_STATUS, SPEED, ODOMETER, LABEL = "tof", "tof_status", "speed", "odometer", "label"

_SENSORS = {
    GRAVITY: r"(?!.*acc).*grav(ity)?",
    GYRO: r".*(gyr|giro|ang(ular)?(vel|rate)|rotationrate|omega|drehrate|角速度).*|g|gy|w|ω",
    ACCEL: r".*(acc(?!ura)|acel|gforce|beschleunigung|加速度).*|a|ac|gf",
}
_FILLERS = r"imu|mpu|icm|bno|lsm|field|sensor|motion|raw|axis|data|value|counts?|lsb|\d+"
_ROTATIONS = {"roll": "x", "pitch": "y", "yaw": "z"}
_RANGERS = r"tof|vl|lidar|laser|sonar|ultrasonic|range|ranging|dist(ance)?|clearance"
_SIDES = r"l|r|left|right|wheels?|odom(etry)?|encoder"
_LABELS = r"labels?|class|events?|annotation|activity|target|layer( change)?|ground truth|state"


@dataclass(frozen=True)
class Source:
    """One sensor's columns. Those of a vector are in the order x, y, z."""

    table: LoggerTable
    columns: tuple[int, ...]

    @property
    def headings(self) -> list[str]:
        return [self.table.headings[column] for column in self.columns]

    @property
    def unit(self) -> str | None:
        return logger_heading(self.headings[0]).unit


def is_known(cell: str) -> bool:
    if cell.lstrip("+-")[:1].isdigit():
        return False
    return bool(
        _vector_part(cell, "") or _scalar_role(cell) or fix_role(cell) or is_time_heading(cell)
    )


def sources_in(table: LoggerTable) -> list[tuple[str, Source]]:
    """Each with its role. A table may have several of one role, such as raw and filtered."""
    vectors: dict[tuple[str, str], dict[str, int]] = {}
    scalars = []
    for column, cell in enumerate(table.headings):
        if part := _vector_part(cell, table.title):
            vectors.setdefault(part[:2], {}).setdefault(part[2], column)
        elif role := _scalar_role(cell):
            scalars.append((role, Source(table, (column,))))
    wheels = tuple(one.columns[0] for role, one in scalars if role == SPEED and is_wheel(one))
    return [
        *(
            (role, Source(table, tuple(axes[axis] for axis in "xyz")))
            for (role, _), axes in vectors.items()
            if len(axes) == 3
        ),
        *([(SPEED, Source(table, wheels))] if wheels else []),
        *scalars,
    ]


def is_wheel(source: Source) -> bool:
    return logger_heading(source.headings[0]).has(_SIDES)


def names_ranger(source: Source) -> bool:
    """A light-based ranger, all of which count in millimetres."""
    return bool(re.search(r"tof|vl ?53|vl ?61", f"{source.headings[0]} {source.table.title}", re.I))


def _vector_part(cell: str, title: str) -> tuple[str, str, str] | None:
    """The role, the name that the three columns share, and the axis."""
    words = [word for word in logger_heading(cell).words if not re.fullmatch(_FILLERS, word)]
    if turn := _rotation(words):
        return GYRO, "rates", turn
    axes = [word for word in words if word in ("x", "y", "z")]
    name = "".join(word for word in words if word not in axes)
    if not axes and name[-1:] in ("x", "y", "z"):
        axes, name = [name[-1]], name[:-1]
    elif not axes and name[:1] in ("x", "y", "z"):
        axes, name = [name[0]], name[1:]
    name = name or "".join(logger_heading(title).words)
    role = next((role for role, form in _SENSORS.items() if re.fullmatch(form, name)), None)
    if not role or len(axes) != 1 or re.search("bias|covariance|offset|angularacc", name):
        return None
    return ACCEL if name == "g" and logger_heading(cell).unit == "g" else role, name, axes[0]


def _rotation(words: list[str]) -> str | None:
    """Roll, pitch and yaw rates are about x, y and z."""
    is_rate = len(words) == 2 and not {"rate", "gyro", "gyr"}.isdisjoint(words)
    return next((_ROTATIONS[word] for word in words if is_rate and word in _ROTATIONS), None)


def _scalar_role(cell: str) -> str | None:
    heading = logger_heading(cell)
    if heading.is_just(r"((to ?f|range|dist(ance)?|vl 53.*) )?status"):
        return TOF_STATUS
    if heading.has(r"accuracy|angular|error|std|sigma|signal|ambient|vertical|x|y|z"):
        return TOF if heading.is_just("vertical dist(ance)?") else None
    if heading.has(r"speed|spd|vel(ocity)?|vel[lr]") or heading.is_just("v"):
        return SPEED
    if heading.has(r"odo(m|meter|metry)?|travell?ed|driven|chainage"):
        return ODOMETER
    if heading.has(_RANGERS) or heading.is_just(r"d|to f.*|time of flight"):
        return TOF
    return LABEL if heading.is_just(_LABELS) or heading.has("label") else None
