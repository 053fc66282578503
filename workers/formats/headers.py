"""A column's heading as words and a unit."""

import re
from dataclasses import dataclass

from workers.formats.cells import plain_text

_SPELLINGS = {
    "nm": "nanometre nanometer",
    "um": "μm micron micrometre micrometer",
    "mm": "millimetre millimeter 毫米",
    "cm": "centimetre centimeter",
    "m": "metre meter 米",
    "km": "kilometre kilometer",
    "mil": "thou",
    "in": 'inch inches "',
    "ft": "foot feet '",
    "us_ft": "usft ftus ussurveyfoot ussurveyfeet",
    "mi": "mile",
    "ml": "cc cm3 millilitre milliliter",
    "mm3": "",
    "in3": "cuin",
    "c": "°c oc degc celsius",
    "f": "°f degf fahrenheit",
    "deg": "° degree",
    "%": "pct percent",
}
_UNITS = {name: unit for unit, names in _SPELLINGS.items() for name in (unit, *names.split())}
_BRACKETS = re.compile(r"[(\[{]([^()\[\]{}]*)[)\]}]")
_WORDS = re.compile(r"°?[^\W\d_]+|\d+|%")


@dataclass(frozen=True)
class Heading:
    """`unit` is a known unit's short name, or None. `bracketed` is what stood in brackets."""

    words: tuple[str, ...]
    unit: str | None
    bracketed: str = ""


def unit_named(text: str) -> str | None:
    """ "Millimetres", "[µm]" and "°C" give "mm", "um" and "c"."""
    name = re.sub(r"[\s.^()\[\]]", "", plain_text(text).lower())
    return _UNITS.get(name) or (_UNITS.get(name.removesuffix("s")) if len(name) > 3 else None)


def parse_heading(text: str) -> Heading:
    """ "Depth (mm)", "depth_mm" and "DepthMM" all give the word "depth" and the unit "mm"."""
    text = plain_text(text[:200])
    for match in _BRACKETS.finditer(text):
        if unit := unit_named(match[1].removeprefix("in ")):
            rest = text.replace(match[0], " ")
            # A units row may repeat the unit, as in "depth_mm (mm)".
            again = _ending_in_unit(_words(rest), "")
            return Heading(again.words if again.unit == unit else _words(rest), unit, match[1])
    bracketed = " ".join(part.strip() for part in _BRACKETS.findall(text))
    return _ending_in_unit(_words(text), bracketed)


def _ending_in_unit(words: tuple[str, ...], bracketed: str) -> Heading:
    for count in (2, 1):
        if len(words) > count and (unit := unit_named("".join(words[-count:]))):
            rest = words[:-count]
            return Heading(rest[:-1] if rest[1:][-1:] == ("in",) else rest, unit, bracketed)
    return Heading(words, None, bracketed)


def _words(text: str) -> tuple[str, ...]:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text)
    return tuple(_WORDS.findall(spaced.lower()))
