"""Whether a file looks like a table of readings, judged from its head."""

import re
from collections.abc import Sequence

from workers.contract import InputFile, Inspection
from workers.formats.cells import has_no_value
from workers.formats.layout import Layout, sheet_layouts
from workers.formats.text import WHITESPACE
from workers.refusals import Refusal
from workers.texture.readings.columns import column_names, gives_results, propose_mapping
from workers.texture.readings.sections import MAX_COLUMNS, titles_in
from workers.texture.readings.vocabulary import is_known_heading

RECOGNISED, PLACED, PLAUSIBLE = 0.8, 0.5, 0.3


def recognise(files: Sequence[InputFile]) -> Inspection | None:
    try:
        layouts = sheet_layouts(files[0], is_known_heading) if len(files) == 1 else []
    except (Refusal, OSError):
        return None
    sheets = [layout.sheet for layout in layouts if layout.sheet]
    looks = [_inspect(layout, sheets) for layout in layouts if _is_plausible(layout)]
    best = max(looks, key=lambda look: look.confidence, default=None)
    return best if best and (len(best.columns) > 1 or best.confidence == RECOGNISED) else None


def _is_plausible(layout: Layout) -> bool:
    if layout.header is None or layout.width > MAX_COLUMNS:
        return False
    # Prose splits at its spaces into columns too, and may hold the odd number.
    if layout.separator == WHITESPACE:
        return any(map(_is_mostly_numbers, zip(*layout.sample, strict=True)))
    return any(cell[:1].isdigit() for row in layout.sample for cell in row)


def _inspect(layout: Layout, sheets: list[str]) -> Inspection:
    columns = column_names(layout.header or [])
    mapping = propose_mapping(columns)
    roles = _evident_roles(mapping, layout)
    titles = titles_in(layout.preamble, layout.separator)
    return Inspection(
        method="readings",
        kind=_kind(roles),
        confidence=_confidence(roles),
        columns=columns,
        preview=layout.preview(),
        facts={
            "mapping": mapping,
            "sheet": layout.sheet,
            "sheets": sheets,
            "titles": {role: value for role, (_, value) in titles.items()},
        },
    )


def _evident_roles(mapping: dict[str, str], layout: Layout) -> set[str]:
    """A column of readings needs numbers under it, and a bare "d" could be anything."""
    return {
        role
        for (name, role), cells in zip(
            mapping.items(), zip(*layout.sample, strict=True), strict=True
        )
        if not gives_results([role]) or (len(name) > 1 and _is_mostly_numbers(cells))
    }


def _is_mostly_numbers(cells: Sequence[str]) -> bool:
    numbers = [bool(re.match(r"-?[.,]?\d", cell)) for cell in cells if not has_no_value(cell)]
    return 2 * sum(numbers) >= len(numbers) > 0


def _confidence(roles: set[str]) -> float:
    """A bare "value" says little: a laser profile may be headed "distance, value" too."""
    if gives_results(roles - {"value"}) or {"value", "quantity"} <= roles:
        return RECOGNISED
    if {"from_station", "to_station"} <= roles:
        return RECOGNISED if "value" in roles else PLACED
    return PLAUSIBLE


def _kind(roles: set[str]) -> str:
    if "to_station" in roles:
        return "Survey table"
    has_sand = not roles.isdisjoint(("diameter", "width", "mtd_mm"))
    if not roles.isdisjoint(("swing", "bpn", "bpn20")):
        return "Sand patch and pendulum sheet" if has_sand else "Pendulum sheet"
    return "Sand patch sheet" if has_sand else "Table of readings"
