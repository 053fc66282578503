"""A section's cells as mapped columns, whether the table is in long or wide form."""

from collections import Counter
from itertools import compress

from workers.formats.cells import has_no_value, is_remark_row, shown
from workers.refusals import CannotAnalyse, NeedsAnswer
from workers.texture.readings.columns import IGNORE, REPEATED_ROLES, ROLES, is_result
from workers.texture.readings.fields import Column, Source
from workers.texture.readings.sections import Section
from workers.texture.readings.stacked import unstacked
from workers.texture.readings.vocabulary import heading_of, role_of

MAX_QUANTITY_NAMES = 60
_LABEL_ROLES = ("point", "station", "from_station", "to_station", "date")
_PLACE_ROLES = ("station", "from_station", "latitude", "date")


def arrange(
    section: Section, roles: dict[str, str], source: Source
) -> tuple[list[Column], list[int]]:
    """The columns in wide form, without footers, and the number of each row."""
    columns = [
        Column(name, roles[name], cells)
        for name, cells in zip(section.names, section.columns, strict=True)
        if roles[name] != IGNORE
    ]
    _refuse_shared_roles(columns, source)
    columns, numbers = _without_footers(columns, section)
    columns, numbers = unstacked(_with_one_remark(columns), numbers, source)
    columns = _with_titles(columns, section, len(numbers))
    return _widened(columns, source), numbers


def _refuse_shared_roles(columns: list[Column], source: Source) -> None:
    for role, count in Counter(column.role for column in columns).items():
        if count > 1 and not is_result(role) and role not in REPEATED_ROLES:
            message = f'{source.place}: {count} columns are mapped to "{ROLES[role]}". Keep one.'
            raise NeedsAnswer("two_columns", message, "mapping")


def _without_footers(columns: list[Column], section: Section) -> tuple[list[Column], list[int]]:
    """A row with a place or date of its own is a test, even if its operator is called Max."""
    footers = set(section.footers)
    for column in columns:
        if column.role in _LABEL_ROLES:
            labels = {c for c in column.distinct if c[0].isalpha() and is_remark_row([c])}
            if labels:
                footers.update(at for at, cell in enumerate(column.cells) if cell in labels)
    places = [column.cells for column in columns if column.role in _PLACE_ROLES]
    footers = {at for at in footers if not _has_every_place(places, at)}
    if not footers:
        return columns, section.row_numbers
    kept = [at not in footers for at in range(len(section.row_numbers))]
    trimmed = [Column(c.name, c.role, list(compress(c.cells, kept))) for c in columns]
    return trimmed, list(compress(section.row_numbers, kept))


def _has_every_place(places: list[list[str]], at: int) -> bool:
    return bool(places) and all(
        any(map(str.isdigit, cells[at])) and cells[at][0] != "#" for cells in places
    )


def _with_one_remark(columns: list[Column]) -> list[Column]:
    remarks = [column.cells for column in columns if column.role == "remarks"]
    if len(remarks) < 2:
        return columns
    joined = ["; ".join(filter(None, cells)) for cells in zip(*remarks, strict=True)]
    return [*(c for c in columns if c.role != "remarks"), Column("Remarks", "remarks", joined)]


def _with_titles(columns: list[Column], section: Section, row_count: int) -> list[Column]:
    """A title line stands in for a column that is absent, and for its blank cells."""
    by_role = {column.role: column for column in columns}
    for role, (label, value) in section.titles.items():
        if (own := by_role.get(role)) is None:
            columns = [*columns, Column(label, role, [value] * row_count)]
        else:
            unit = heading_of(label).unit if value[-1].isdigit() else None
            filled = [cell or f"{value} {unit or ''}".strip() for cell in own.cells]
            columns = _refilled(columns, own, filled)
    return columns


def _refilled(columns: list[Column], old: Column, cells: list[str]) -> list[Column]:
    return [Column(old.name, old.role, cells) if column is old else column for column in columns]


def _widened(columns: list[Column], source: Source) -> list[Column]:
    by_role = {column.role: column for column in columns}
    value, names, units = (by_role.get(role) for role in ("value", "quantity", "unit"))
    others = [column for column in columns if column.role not in ("value", "quantity", "unit")]
    if value is None:
        results = [column for column in others if is_result(column.role)]
        if units and len(results) == 1 and not heading_of(results[0].name).unit:
            return _refilled(others, results[0], _with_units(results[0], units))
        return others
    cells = _with_units(value, units) if units else value.cells
    if names is None:
        return [*others, Column(value.name, _chosen_quantity(value, source), cells)]
    return others + _one_column_each(names, Column(value.name, "value", cells), source)


def _with_units(values: Column, units: Column) -> list[str]:
    return [
        cell if has_no_value(cell) or has_no_value(unit) else f"{cell} {unit}"
        for cell, unit in zip(values.cells, units.cells, strict=True)
    ]


def _chosen_quantity(value: Column, source: Source) -> str:
    if key := _quantity_named(source.settings.quantity or "", source):
        return key
    raise NeedsAnswer(
        "quantity_needed",
        f"{source.place} does not say what {shown(value.name)} measures. Choose the quantity; "
        "one that is not listed must first be defined for the organisation.",
        "quantity",
        source.settings.result_keys,
    )


def _quantity_named(name: str, source: Source) -> str | None:
    keys = source.settings.result_keys
    role = name if name in keys else role_of(name, source.settings.own_quantities)
    return role if role in keys else None


def _one_column_each(names: Column, value: Column, source: Source) -> list[Column]:
    distinct = names.distinct
    if len(distinct) > MAX_QUANTITY_NAMES:
        raise CannotAnalyse(
            "too_many_quantities",
            f"{source.place}: {shown(names.name)} names over {MAX_QUANTITY_NAMES} quantities. "
            "Check that it is the right column.",
        )
    keys = {name: _quantity_named(name, source) for name in distinct}
    if len(distinct) <= 1 and not any(keys.values()) and source.settings.quantity:
        return [Column(value.name, _chosen_quantity(value, source), value.cells)]
    columns = []
    for name, key in keys.items():
        if key is None:
            message = f"{shown(name)} is not a known quantity. Define it to import its rows."
            source.findings.about_file("unknown_quantity", message)
            continue
        pairs = zip(names.cells, value.cells, strict=True)
        cells = [cell if named == name else "" for named, cell in pairs]
        columns.append(Column(f"{name} {value.name}", key, cells))
    return columns
