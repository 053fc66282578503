"""Which column of a paving record or a plan is which."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from workers.formats.headers import parse_heading
from workers.formats.layout import Layout


@dataclass(frozen=True)
class Kind:
    method: str
    label: str
    # In the order taken for rows that come with no headings.
    roles: tuple[str, ...]
    needs: tuple[str, ...]
    dates: tuple[str, ...]


PAVING = Kind(
    "paving",
    "Paving record",
    ("date", "layer", "lane", "from", "to", "width", "tonnes", "mix", "work", "remarks", "site"),
    needs=("date", "layer", "from", "to"),
    dates=("date",),
)
PLAN = Kind(
    "plan",
    "Paving plan",
    ("layer", "lane", "from", "to", "start", "finish", "site"),
    needs=("layer", "from", "to", "start", "finish"),
    dates=("start", "finish"),
)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_FIRST = _words("from start begin beginning starts commence 起点 起始桩号 起点桩号 开始日期")
_LAST = _words("to end finish ends until completion 终点 终止桩号 终点桩号 结束日期")
_STATION = _words("chainage chainages ch chge station stations sta stn km kp location limits 桩号")
_DATE = _words("date dates day on 日期 施工日期 开始日期 结束日期")
_NAMES = {
    "layer": _words("layer course lift 层位 结构层"),
    "lane": _words("lane lanes 车道"),
    "site": _words("site road route alignment 路线"),
    "width": _words("width 宽度"),
    "tonnes": _words("tonnes tonne tons ton tonnage t weight mass 吨数 重量"),
    "mix": _words("mix mixture material 混合料"),
    "work": _words("work activity operation action"),
    "remarks": _words("remarks remark notes note comments comment 备注"),
}
# These qualify a heading without changing what it is. Any other word does: "Layer thickness".
_NEUTRAL = _words(
    "of the name no number id ref code type laid laying paved paving pavement placed used net "
    "planned plan baseline scheduled actual mat asphalt average avg total delivered us short "
    "metric kg lb lbs dd mm yy yyyy"
)
_MASS_UNITS = _words("t tonnes tonne tons ton kg lb lbs")
_DATE_LIKE = re.compile(
    r"\d{1,4}([-/.年 ])\s?\d{1,2}(\1|月)\s?\d{1,4}"
    r"|\d.*[A-Za-z]{3}.*\d\d|^[A-Z][a-z]{2,8}\.? \d+, ?\d"
)


def meaning_of(heading: str) -> str | None:
    """A role, or "first" or "last" for an end that may be a chainage or a date."""
    words = set(parse_heading(heading).words)
    if words & {"quantity", "qty"} and words & _MASS_UNITS:
        return "tonnes"
    said = words - _NEUTRAL
    if said & _FIRST and said & _LAST:
        return "range" if said <= _FIRST | _LAST | _STATION else None
    for side, vague, station, date in (
        (_FIRST, "first", "from", "start"),
        (_LAST, "last", "to", "finish"),
    ):
        if said & side and said <= side | _STATION | _DATE:
            return date if said & _DATE else station if said & _STATION else vague
    if said and said <= _STATION:
        return "range"
    if said and said <= _DATE:
        return "date"
    return next((role for role, names in _NAMES.items() if said and said <= names), None)


def is_known_heading(heading: str) -> bool:
    return meaning_of(heading) is not None


def columns_of(layout: Layout) -> dict[str, list[int]]:
    """Each role's columns. More than one is for the caller to refuse."""
    meanings = [meaning_of(heading) for heading in layout.header or []]
    columns: dict[str, list[int]] = {}
    for index, meaning in enumerate(meanings):
        if meaning and meaning not in ("first", "last"):
            columns.setdefault(meaning, []).append(index)
    for vague, station, date in (("first", "from", "start"), ("last", "to", "finish")):
        for index in (index for index, meaning in enumerate(meanings) if meaning == vague):
            cells = [row[index] for row in layout.sample]
            is_date = station in columns or _are_dates(cells)
            if not any(re.fullmatch(r"\d\d?:\d\d.*", cell) for cell in cells):
                columns.setdefault(date if is_date else station, []).append(index)
    if "range" in columns and not columns.keys() & {"from", "to"}:
        columns["from"], columns["to"] = columns["range"][:1], columns["range"][-1:]
    if "layer" not in columns and "start" in columns and "work" in columns:
        # A programme calls its layers activities.
        columns["layer"] = columns.pop("work")
    return columns


def titles_of(layout: Layout) -> dict[str, str]:
    """What lines such as "Site: A1" above the table say of every row."""
    titles = {}
    for row in layout.preamble:
        cells = [part.strip() for cell in row if cell for part in cell.split(":", 1) if part]
        for label, value in zip(cells[::2], cells[1::2], strict=False):
            if (role := meaning_of(label)) in ("site", "date", "layer", "lane", "mix"):
                titles[role] = value
    return titles


def _are_dates(cells: Sequence[str]) -> bool:
    filled = [cell[:40] for cell in cells if cell]
    return 2 * sum(bool(_DATE_LIKE.search(cell)) for cell in filled) > len(filled)
