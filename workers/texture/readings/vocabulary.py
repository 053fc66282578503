"""The words that engineers put at the head of a column."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from workers.formats.headers import parse_heading, unit_named
from workers.geometry.units import METRES_PER_UNIT
from workers.texture.readings.reduction import celsius

OwnQuantities = Sequence[Mapping[str, Any]]

# Nearside and offside are said only where traffic keeps left.
WHEEL_PATHS = {
    "left": r"l|lt|left|lwp|lwt|lhs|ns|nswp|nswt|nearside",
    "right": r"r|rt|right|rwp|rwt|rhs|os|oswp|oswt|offside",
    "centre": r"c|ctr|centre|center|cwp|bwp|mid|middle|between",
}
_FILLER = re.compile(
    r"\b(the|of|no|nr|num|number|name|id|ref|code|tests?|measured|mean|average|avg|wgs 84|dd)\b"
)
# A statistic, a limit or an estimate of a quantity is not that quantity.
_NOT_A_READING = re.compile(
    r"\b(sd|std|stdev|dev|deviation|cv|cov|min|minimum|max|maximum|range|spread|limit|spec|target"
    r"|required|diff|difference|error|correction|factor|count|flag|valid|status|pass|ok|class"
    r"|cnn|predicted|estimated|est|etd|smtd|sensor|rms|air|ambient|slider|uncertainty)\b"
)
_PENDULUM = r"\b(bpn|ptv|srv|bpt|pendulum)\b|摆值"
_STATION = r"(chainage|station|stationing|sta|stn|ch|chain|km|mp|mile ?post|kp|pk|桩号)"
_ALONG = rf"({_STATION}|distance|dist)"

# These must be the whole heading, once filler words are gone.
_LABELS = {
    "point": r"|#|point|pt|location|loc|spot|position|sample|specimen|slab|core|测点|编号",
    "laid_on": r"(date )?(laid|paved|laying|paving|construction|surfacing)( on| date)?",
    "date": r"((survey|surveyed|measurement|testing) )?(date|date ?time|timestamp)"
    r"( (tested|surveyed|survey|and time|[dmy ]+))?|(tested|surveyed) on|日期",
    "site": r"site|road|route|highway|alignment|street",
    "from_station": rf"({_ALONG} )?(from|start|begin|beg)( {_ALONG})?|bmp",
    "to_station": rf"({_ALONG} )?(to|end|finish)( {_ALONG})?|emp",
    "station": _ALONG,
    "offset": r"(lateral |transverse )?offset( from (cl|centre ?line|center ?line))?",
    "side": r"(offset )?side",
    "lane": r"(traffic )?lane|车道",
    "wheel_path": r"wheel ?(path|track)|wp|path|track",
    "direction": r"(travel )?(direction|dir)( travel)?",
    "latitude": r"(gps |start )?(lat|latitude)( n| start)?|纬度",
    "longitude": r"(gps |start )?(lon|long|lng|longitude)( e| start)?|经度",
    "coordinates": r"gps|(gps )?(coordinates|coords)|lat(itude)? (lon|long|lng|longitude)",
    "accuracy": r"(gps |horizontal )?accuracy",
    "mix": r"(mix|mixture|gradation|surfacing|material)( type| design)?|surface( type)?",
    "layer": r"layer|course",
    "operator": r"operator|technician|tester|(tested|surveyed) by|by",
    "instrument": r"instrument|device|equipment|apparatus|vehicle",
    "purpose": r"purpose",
    "remarks": r"remarks?|notes?|comments?|observations?|备注",
    "quantity": r"quantity|parameter|measure|measurement|metric|property|indicator",
    "value": r"value|result|reading",
    "unit": r"units?|uom",
    "length": r"(patch |rectangle |sand )?(length|l)",
    "width": r"(patch |rectangle |sand )?(width|w)",
}
# These may stand among other words. The first that is found wins.
_READINGS = {
    "remarks": r"\b(remarks?|notes?|comments?)$",
    "mpd_mm": r"\bmpd\b|profile depth",
    "mtd_mm": r"\bmtd\b|mean texture depth|sand patch (texture )?(depth|result)|^sand patch$"
    r"|构造深度",
    "texture": r"texture depth|^(macro ?)?texture$|^td$",
    "remaining_volume": r"\b(remaining|residual|left ?over|unused)\b.*\b(sand|vol|volume)\b"
    r"|\b(sand|vol|volume)\b.*\b(remaining|residual|left|leftover|unused)\b|^v prime$",
    "diameter": r"\b(diameters?|diam|dia|ø)\b|^(mean |avg )?d( \d| [a-d]| mean| avg)?$|直径",
    "volume": r"^(?!.*traffic).*\b(volume|vol)\b|^v$|^sand$|体积",
    "temperature": r"\b(temperature|temp)\b|^t$|^°[cf]$|温度",
    "swing": r"\bswings?\b",
}


@dataclass(frozen=True)
class ColumnHeading:
    phrase: str
    unit: str | None

    @property
    def is_mean(self) -> bool:
        return re.search(r"\b(mean|average|avg|ave|av)\b|平均", self.phrase) is not None


@lru_cache(maxsize=4096)
def heading_of(name: str) -> ColumnHeading:
    name = re.sub(r" #\d+$", "", name)
    heading = parse_heading(re.sub(r"^[Vv]['′’]", "v prime", name))
    return ColumnHeading(" ".join(heading.words), heading.unit)


def role_of(name: str, quantities: OwnQuantities = ()) -> str | None:
    """Besides the roles of a mapping, "texture" is a texture depth of unstated kind."""
    return _own_quantity(name, quantities) or _built_in_role(name)


def is_known_heading(name: str) -> bool:
    """Stricter than `role_of`, because the cell may be data, such as "S1", or a title."""
    return len(name) < 60 and not re.search(r":\s*\S", name) and role_of(name) is not None


def is_statistic(name: str) -> bool:
    return _NOT_A_READING.search(heading_of(name).phrase) is not None


def wheel_path_in(name: str) -> str | None:
    return wheel_path_named(heading_of(name).phrase)


def wheel_path_named(phrase: str) -> str | None:
    # Neither the L of "L1" nor the C of "20 C" is a wheel path.
    phrase = re.sub(r"\b[lrc] \d|\d c\b", "", phrase)
    found = [path for path, words in WHEEL_PATHS.items() if re.search(rf"\b({words})\b", phrase)]
    return found[0] if len(found) == 1 else None


def temperature_c_in(name: str) -> float | None:
    """The 10 of "BPN at 10 °C"."""
    heading = heading_of(name)
    match = re.search(r"(-?\d+(?:\.\d+)?)[\s_]*(?:°|º|deg)?[\s_]*[cf](?![a-z])", name.lower())
    if not match or heading.unit not in ("c", "f"):
        return None
    degrees = abs(float(match[1]))
    return celsius(degrees) if heading.unit == "f" else degrees


def is_bare_reading(name: str) -> bool:
    return re.fullmatch(r"(reading|r|s|measurement) \d", heading_of(name).phrase) is not None


def counted_role(name: str) -> str | None:
    """What a column such as "Swing no" counts, on a sheet with one reading to a row."""
    phrase = heading_of(re.sub(r"#$", " no", name.strip())).phrase
    match = re.fullmatch(r"(swing|diameter) (no|nr|num|number)", phrase)
    return match[1] if match else None


def number_in(name: str) -> int:
    """The 3 of "Swing 3". A heading with no number sorts first."""
    return next((int(word) for word in heading_of(name).phrase.split() if word.isdecimal()), 0)


def preference(name: str) -> int:
    """Of two columns for one role, which is the better source."""
    heading = heading_of(name)
    is_specific = re.search(
        r"\b(sand|surface|wet|point|mean|average|chainage|station)\b", heading.phrase
    )
    is_row_count = not _FILLER.sub("", heading.phrase).strip()
    return 2 * bool(is_specific) + (heading.unit in ("mm", "m", "c", "ml")) - is_row_count


@lru_cache(maxsize=4096)
def _built_in_role(name: str) -> str | None:
    heading = heading_of(name)
    if not heading.phrase and name.strip() != "#":
        return None
    label = " ".join(_FILLER.sub("", heading.phrase).split())
    if not label and heading.is_mean:
        return None
    if role := next((role for role in _LABELS if re.fullmatch(_LABELS[role], label)), None):
        return role
    if is_statistic(name) or heading.unit == "%":
        return None
    if role := _pendulum_role(name, heading):
        return role
    if is_bare_reading(name):
        return "diameter" if heading.unit in METRES_PER_UNIT else "swing"
    return next((role for role in _READINGS if re.search(_READINGS[role], heading.phrase)), None)


def _pendulum_role(name: str, heading: ColumnHeading) -> str | None:
    phrase = heading.phrase
    if not re.search(_PENDULUM, phrase) or re.search(r"\b(serial|id|no|notes?|remarks?)\b", phrase):
        return None
    if (temperature_c := temperature_c_in(name)) is not None:
        return "bpn20" if round(temperature_c, 1) == 20 else "bpn"
    if re.search(r"\b(20|corrected|corr|adjusted|normali[sz]ed)\b", phrase):
        return "bpn20"
    if re.search(r"\b(temperature|temp)\b", phrase) and heading.unit:
        return "temperature"
    is_swing = re.search(r"\b([1-9]|10|swings?|readings)\b", phrase) and not heading.is_mean
    return "swing" if is_swing else "bpn"


def _own_quantity(name: str, quantities: OwnQuantities) -> str | None:
    if not quantities:
        return None
    for quantity in quantities:
        unit = str(quantity.get("unit") or "")
        if _gist(name, unit) in _names_of(quantity["key"], quantity["label"], unit):
            return str(quantity["key"])
    return None


@lru_cache(maxsize=1024)
def _names_of(key: str, label: str, unit: str) -> set[str]:
    """ "International roughness index (IRI)" answers to its words, its initials and its key."""
    words = re.sub(r"\(.*?\)", " ", label).lower().split()
    initials = "".join(word[0] for word in words) if len(words) > 2 else ""
    bracketed = parse_heading(label).bracketed
    return {_gist(key, unit), _gist(label, unit), _gist(bracketed, unit), initials} - {""}


def _gist(name: str, unit: str) -> str:
    """A heading without its unit, wheel path and filler."""
    words = heading_of(re.sub(r"[(\[].*?[)\]]", " ", name)).phrase.split()
    dropped = {"wheel", "path", "wp", "value", "per", *parse_heading(f"{unit} x").words[:-1]}
    kept = [
        word
        for word in words
        if not (
            word in dropped or unit_named(word) or wheel_path_named(word) or _FILLER.match(word)
        )
    ]
    return "".join(kept or words)
