"""NMEA 0183 as a receiver's serial port gives it, with noise between the sentences."""

import datetime as dt
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, reduce
from itertools import chain
from operator import xor

import numpy as np

from workers.contract import InputFile
from workers.formats.instants import DAY_S, Clock, midnight_s
from workers.formats.logger_headings import METRES_A_SECOND
from workers.formats.logger_times import past_midnight
from workers.formats.tracks.track import METRES_PER_HDOP, Track

SENTENCE = re.compile(rb"\$(G[A-Z]|BD)(RMC|GGA|GLL|ZDA),([ -#%-)+-~]{5,120})(?:\*(\w\w)|(?=\r|\n))")
NAN = math.nan
# Time of day, longitude, latitude, speed, accuracy and the day's midnight.
Reading = tuple[float, float, float, float, float, float]


def read_nmea(file: InputFile) -> Track:
    """One fix is spread over several sentences, which share its time."""
    readings = np.fromiter(chain.from_iterable(_readings(file)), float).reshape(-1, 6)
    times = past_midnight(readings[:, 0])
    dated = np.flatnonzero(np.isfinite(readings[:, 5]))
    if len(dated):
        days_s = readings[dated, 5] - times[dated] // DAY_S * DAY_S
        last_dated = np.maximum(np.searchsorted(dated, np.arange(len(times)), "right") - 1, 0)
        times = times + days_s[last_dated]
    instants, fix = np.unique(times, return_inverse=True)
    fixes = np.full((len(instants), 4), NAN)
    np.fmax.at(fixes, fix, readings[:, 1:5])
    clock = Clock.UTC if len(dated) else Clock.TIME_OF_DAY
    return Track.of_fixes(np.column_stack([instants, fixes]), clock, file.name)


def _readings(file: InputFile) -> Iterator[Reading]:
    for match in SENTENCE.finditer(file.path.read_bytes().replace(b"\0", b"")):
        talker, kind, body, checksum = match.groups()
        with suppress(ValueError, IndexError):
            if checksum and int(checksum, 16) != reduce(xor, talker + kind + b"," + body):
                continue
            if reading := _SENTENCES[kind](body.decode().split(",")):
                yield reading


def _rmc(fields: list[str]) -> Reading | None:
    # E is dead reckoning and N is no fix.
    if fields[1] != "A" or fields[11:12] in (["E"], ["N"]):
        return None
    speed_m_s = float(fields[6] or NAN) * METRES_A_SECOND["knots"]
    day_s = _midnight(fields[8], "%d%m%y") if fields[8] else NAN
    return (_time(fields[0]), *_position(fields[2:6]), speed_m_s, NAN, day_s)


def _gga(fields: list[str]) -> Reading | None:
    if fields[5] not in ("1", "2", "3", "4", "5", "9"):
        return None
    # 4 and 5 are RTK, fixed and floating.
    metres_per_hdop = {"4": 0.03, "5": 0.5}.get(fields[5], METRES_PER_HDOP)
    accuracy_m = float(fields[7] or NAN) * metres_per_hdop
    return (_time(fields[0]), *_position(fields[1:5]), NAN, accuracy_m, NAN)


def _gll(fields: list[str]) -> Reading | None:
    if fields[5] != "A" or fields[6:7] in (["E"], ["N"]):
        return None
    return (_time(fields[4]), *_position(fields[:4]), NAN, NAN, NAN)


def _zda(fields: list[str]) -> Reading:
    return (_time(fields[0]), NAN, NAN, NAN, NAN, _midnight("".join(fields[1:4]), "%d%m%Y"))


_SENTENCES = {b"RMC": _rmc, b"GGA": _gga, b"GLL": _gll, b"ZDA": _zda}


@lru_cache(maxsize=16)
def _midnight(date: str, form: str) -> float:
    return midnight_s(dt.datetime.strptime(date, form).date())


def _time(field: str) -> float:
    seconds = int(field[:2]) * 3600 + int(field[2:4]) * 60 + float(field[4:])
    if not 0 <= seconds <= DAY_S + 1:
        raise ValueError(field)
    return seconds


def _position(fields: list[str]) -> tuple[float, float]:
    lat, north, lon, east = fields
    return _degrees(lon) * (-1 if east == "W" else 1), _degrees(lat) * (-1 if north == "S" else 1)


def _degrees(field: str) -> float:
    degrees, minutes = divmod(float(field), 100)
    return degrees + minutes / 60
