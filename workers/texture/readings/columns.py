"""What each column of a table of readings means. Light enough for the web process."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from workers.formats.cells import plain_text
from workers.texture.readings.vocabulary import (
    OwnQuantities,
    counted_role,
    heading_of,
    is_bare_reading,
    preference,
    role_of,
    wheel_path_in,
)

IGNORE = "ignore"
ROLES = {
    IGNORE: "Leave out",
    "point": "Test point name",
    "date": "Test date",
    "site": "Road or site",
    "station": "Chainage",
    "from_station": "From chainage",
    "to_station": "To chainage",
    "offset": "Offset from the centreline",
    "side": "Side of the centreline",
    "lane": "Lane",
    "wheel_path": "Wheel path",
    "direction": "Direction",
    "latitude": "Latitude",
    "longitude": "Longitude",
    "coordinates": "Latitude and longitude in one cell",
    "accuracy": "GPS accuracy",
    "diameter": "Sand patch: diameter",
    "volume": "Sand patch: sand volume",
    "remaining_volume": "Sand patch: sand left over",
    "length": "Sand patch: rectangle length",
    "width": "Sand patch: rectangle width",
    "swing": "Pendulum: swing",
    "temperature": "Pendulum: wet-surface temperature",
    "mtd_mm": "Mean texture depth (MTD)",
    "bpn": "Pendulum number, as read (BPN)",
    "bpn20": "Pendulum number at 20 °C (BPN20)",
    "mpd_mm": "Mean profile depth (MPD)",
    "mpd_mm:left": "MPD, left wheel path",
    "mpd_mm:right": "MPD, right wheel path",
    "mpd_mm:centre": "MPD, between the wheel paths",
    "quantity": "Name of the quantity",
    "value": "Value of the quantity",
    "unit": "Unit of the value",
    "mix": "Mix",
    "layer": "Layer",
    "laid_on": "Date laid",
    "operator": "Operator",
    "instrument": "Instrument",
    "purpose": "Purpose",
    "remarks": "Remarks",
}
RESULT_ROLES = ("mtd_mm", "bpn", "bpn20", "mpd_mm")
# Roles that any number of columns may share.
REPEATED_ROLES = ("diameter", "swing", "remarks")
_RAW_ROLES = ("diameter", "swing", "width", "value")
_UNNAMED = re.compile(r"Column \d+")


def propose_mapping(columns: Sequence[str], quantities: OwnQuantities = ()) -> dict[str, str]:
    """A role for every column. `quantities` are the organisation's own, as {key, label, unit}."""
    roles = {name: role_of(name, quantities) or IGNORE for name in columns}
    _settle_counters(roles)
    _settle_by_neighbours(roles)
    for role in set(roles.values()) - {IGNORE}:
        rivals = [name for name in roles if roles[name] == role]
        roles.update(dict.fromkeys(set(rivals) - set(_winners(role, rivals)), IGNORE))
    return roles


def signature(columns: Iterable[str]) -> str:
    """Equal for tables with the same headings, whatever their order, case and spacing."""
    return hashlib.sha256("\n".join(sorted(map(folded, columns))).encode()).hexdigest()


def folded(name: str) -> str:
    return re.sub(r"[\s_]+", "", plain_text(name)).casefold()


def column_names(header: Sequence[str]) -> list[str]:
    """Headings made distinct, so that each can be a key of a mapping."""
    seen: Counter[str] = Counter()
    names = []
    for position, heading in enumerate(header, 1):
        name = " ".join(heading.split()) or f"Column {position}"
        seen[folded(name)] += 1
        names.append(name if seen[folded(name)] == 1 else f"{name} #{seen[folded(name)]}")
    return names


def is_unnamed(name: str) -> bool:
    return _UNNAMED.fullmatch(name) is not None


def is_result(role: str) -> bool:
    """A built-in quantity or an organisation's own, with or without a wheel path."""
    return role.partition(":")[0] in RESULT_ROLES or role not in ROLES


def gives_results(roles: Iterable[str]) -> bool:
    return any(is_result(role) or role in _RAW_ROLES for role in roles)


def apply_mapping(
    columns: Sequence[str], mapping: Mapping[str, str] | None, quantities: OwnQuantities
) -> dict[str, str]:
    """A person's choices, with the proposal for the columns that they do not name."""
    given = {folded(name): role or IGNORE for name, role in (mapping or {}).items()}
    chosen = {name: given[folded(name)] for name in columns if folded(name) in given}
    taken = set(chosen.values()) - set(REPEATED_ROLES)
    return {
        name: chosen.get(name, IGNORE if role in taken else role)
        for name, role in propose_mapping(columns, quantities).items()
    }


def _settle_counters(roles: dict[str, str]) -> None:
    """Beside "Swing no", a column headed PTV holds single swings."""
    for counter in list(roles):
        if (role := counted_role(counter)) is None:
            continue
        roles[counter] = IGNORE
        if role not in roles.values():
            holders = ("bpn", "value") if role == "swing" else ("value",)
            singles = [name for name in roles if not heading_of(name).is_mean]
            roles.update({name: role for name in singles if roles[name] in holders})


def _settle_by_neighbours(roles: dict[str, str]) -> None:
    found = set(roles.values())
    is_survey = "to_station" in found
    has_results = gives_results(found - {"value", "width", "texture"})
    instead = {
        # From a survey vehicle, a bare "texture depth" may as well be SMTD or MPD.
        "texture": IGNORE if is_survey or "mtd_mm" in found else "mtd_mm",
        "station": "from_station" if is_survey and "from_station" not in found else "station",
        "length": "length" if "width" in found and not is_survey else IGNORE,
        "width": "width" if "length" in found and not is_survey else IGNORE,
        "value": IGNORE if has_results or "texture" in found else "value",
        "quantity": "quantity" if "value" in found and not has_results else IGNORE,
        "unit": "unit" if "value" in found or has_results else IGNORE,
    }
    if "volume" in found and "diameter" not in found:
        roles.update({name: "diameter" for name in roles if is_bare_reading(name)})
    previous = IGNORE
    for name, role in roles.items():
        # A merged heading leaves the columns after its first unnamed.
        spans = is_unnamed(name) and previous in ("diameter", "swing")
        previous = roles[name] = previous if spans else instead.get(role, role)


def _winners(role: str, rivals: list[str]) -> list[str]:
    """Results that tie all stay, so that the import asks instead of dropping one."""
    if role in REPEATED_ROLES:
        singles = [name for name in rivals if not heading_of(name).is_mean]
        return singles or rivals
    if not is_result(role):
        return [max(rivals, key=preference)]
    rivals = [name for name in rivals if wheel_path_in(name)] or rivals
    best: dict[str | None, int] = {}
    for name in rivals:
        best[wheel_path_in(name)] = max(preference(name), best.get(wheel_path_in(name), -9))
    return [name for name in rivals if preference(name) == best[wheel_path_in(name)]]
