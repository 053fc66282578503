"""Whether a file looks like a paving record or a plan, judged from its head."""

from collections.abc import Sequence

from workers.contract import InputFile, Inspection
from workers.formats.cells import looks_numeric
from workers.formats.layout import Layout, sheet_layouts
from workers.layers.progress.sheets import columns
from workers.refusals import Refusal

# Above a table of readings, and below a survey table, which has a layer, a date and two ends too.
RECOGNISED, PLAUSIBLE = 0.85, 0.45
MOST_COLUMNS = 200


def recognise_paving(files: Sequence[InputFile]) -> Inspection | None:
    return _recognise(files, columns.PAVING)


def recognise_plan(files: Sequence[InputFile]) -> Inspection | None:
    return _recognise(files, columns.PLAN)


def missing_from(layout: Layout, kind: columns.Kind) -> list[str]:
    if layout.width > MOST_COLUMNS:
        return list(kind.needs)
    found = columns.columns_of(layout).keys() | columns.titles_of(layout)
    return [role for role in kind.needs if role not in found]


def _recognise(files: Sequence[InputFile], kind: columns.Kind) -> Inspection | None:
    try:
        layouts = sheet_layouts(files[0], columns.is_known_heading) if len(files) == 1 else []
    except (Refusal, OSError):
        return None
    looks = (_inspect(layout, kind) for layout in layouts if layout.width <= MOST_COLUMNS)
    return max(filter(None, looks), key=lambda look: look.confidence, default=None)


def _inspect(layout: Layout, kind: columns.Kind) -> Inspection | None:
    found, missing = columns.columns_of(layout), missing_from(layout, kind)
    is_plan = {"start", "finish"} <= found.keys() and "date" not in found
    is_telling = is_plan or "tonnes" in found
    # One that lacks a column is still claimed, so that it is told which.
    if is_plan != (kind is columns.PLAN) or len(missing) > is_telling:
        return None
    return Inspection(
        method=kind.method,
        kind=kind.label,
        confidence=RECOGNISED if is_telling or not _has_readings(layout, found) else PLAUSIBLE,
        columns=layout.header or [],
        preview=layout.preview(),
    )


def _has_readings(layout: Layout, found: dict[str, list[int]]) -> bool:
    others = set(range(layout.width)).difference(*found.values())
    return any(looks_numeric(row[index]) for row in layout.sample[:20] for index in others)
