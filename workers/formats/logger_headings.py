"""The words and unit of a logger's heading: "GyroX_dps", "ACCELEROMETER X (m/s²)", "velL"."""

import re
from dataclasses import dataclass
from functools import lru_cache

from workers.formats.cells import plain_text

# Tried in this order, on the heading's words joined by single spaces.
_UNITS = {
    "m/s2": r"m (per )?s(ec)? (s|2)|mp?s 2|mss",
    "rad/s": r"rad(ians)? (per )?s(ec)?( 1)?|radp?s|rad",
    "mdeg/s": r"mdps|mdeg s",
    "deg/s": r"(deg(rees)?|°) ?(per )?s(ec)?( 1)?|dps|degp?s",
    "km/h": r"km ?(p|per )?hr?|kph",
    "mm/s": r"mm s",
    "m/s": r"m (per )?s(ec)?( 1)?|mps",
    "knots": r"knots?|kn|kts?",
    "mph": r"mph",
    "mg": r"mg",
    "g": r"g",
    "ns": r"ns|nanos(ec(ond)?s?)?",
    "us": r"[uμ]s(ec)?|micros(ec(ond)?s?)?",
    "ms": r"ms(ec)?|millis(ec(ond)?s?)?",
    "s": r"s|sec(ond)?s?",
    "mm": r"mm|millimet(er|re)s?",
    "cm": r"cm",
    "in": r"inch(es)?|in",
    "m": r"m|met(er|re)s?",
}
_ENDINGS = {unit: re.compile(rf" (?:in )?(?:{form})( [xyz])?$") for unit, form in _UNITS.items()}
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"[^\W\d_]+|\d+|°")
METRES_A_SECOND = {"m/s": 1.0, "km/h": 1 / 3.6, "knots": 1852 / 3600, "mph": 0.44704, "mm/s": 1e-3}


@dataclass(frozen=True)
class Heading:
    words: tuple[str, ...]
    unit: str | None

    def has(self, pattern: str) -> bool:
        return any(re.fullmatch(pattern, word) for word in self.words)

    def is_just(self, pattern: str) -> bool:
        return re.fullmatch(pattern, " ".join(self.words)) is not None


@lru_cache(maxsize=4096)
def logger_heading(cell: str) -> Heading:
    spaced = " ".join(_WORD.findall(_CAMEL.sub(" ", plain_text(cell[:100])).lower()))
    for unit, ending in _ENDINGS.items():
        if match := ending.search(spaced):
            axis = spaced[-2:] if spaced[-2:] in (" x", " y", " z") else ""
            return Heading(tuple((spaced[: match.start()] + axis).split()), unit)
    return Heading(tuple(word for word in spaced.split() if word != "°"), None)
