"""A table of readings, from its file to one row for each test."""

import re
from collections.abc import Iterator, Sequence

from workers.contract import InputFile, Outcome, Progress, Row, only_file, stage
from workers.formats.cells import shown
from workers.formats.faults import too_large
from workers.formats.layout import Layout, sheet_layouts, sniff_layout
from workers.refusals import CannotAnalyse, NeedsAnswer
from workers.texture.readings.arrangement import arrange
from workers.texture.readings.columns import IGNORE, apply_mapping, folded, gives_results
from workers.texture.readings.fields import Source
from workers.texture.readings.findings import Findings
from workers.texture.readings.particulars import read_particulars
from workers.texture.readings.results import read_wheel_paths
from workers.texture.readings.sections import Section, read_sections
from workers.texture.readings.spec import ReadingsSettings
from workers.texture.readings.vocabulary import heading_of, is_known_heading, is_statistic, role_of

MAX_RESULTS = 4_000_000
_PROGRESS_ROWS = 20_000
_READING_SHARE = 0.4
_LIKE_A_RESULT = re.compile(r"\b(s?mtd|mpd|etd|bpn|ptv|texture|iri|scrim|rut|density)\b")
_LIKE_AN_OWN_QUANTITY = re.compile(r"\b(iri|scrim|rut|density)\b")
_GRID = re.compile(r"(grid |gps )?(east(ing)?s?|north(ing)?s?|[xyen])( coord(inate)?)?")
_PLACE_ROLES = {"station", "from_station", "latitude", "coordinates"}


def analyse(files: Sequence[InputFile], settings: ReadingsSettings, progress: Progress) -> Outcome:
    file = only_file(files)
    findings = Findings(file.name)
    sections = _sections(file, settings, findings, stage(progress, 0, _READING_SHARE))
    mapped = _with_roles(sections, settings, findings)
    total, done = sum(len(section.row_numbers) for section, _ in mapped), 0
    rows: list[Row] = []
    for section, roles in mapped:
        for tests in _tests_by_row(section, roles, Source(section.layout, settings, findings)):
            rows += tests
            if (done := done + 1) % _PROGRESS_ROWS == 0:
                progress(_READING_SHARE + (1 - _READING_SHARE) * done / total)
            if len(rows) > MAX_RESULTS:
                raise too_large(file, f"{MAX_RESULTS:,} results")
    if not rows:
        causes = " ".join(notice.message for notice in findings.notices()[:3])
        raise CannotAnalyse("no_usable_rows", f"No row of {file.name} gives a result. {causes}")
    findings.add_to(rows)
    progress(1.0)
    return Outcome({"count": len(rows)}, rows, findings.notices(), inferred=findings.inferred)


def _sections(
    file: InputFile, settings: ReadingsSettings, findings: Findings, progress: Progress
) -> list[Section]:
    if settings.sheet:
        layouts = [sniff_layout(file, settings.sheet, is_known_heading)]
    else:
        layouts = _without_summaries(sheet_layouts(file, is_known_heading), findings)
    return [
        section
        for done, layout in enumerate(layouts)
        for section in read_sections(
            file, layout, stage(progress, done / len(layouts), (done + 1) / len(layouts))
        )
        if section.row_numbers or section.broken
    ]


def _without_summaries(layouts: list[Layout], findings: Findings) -> list[Layout]:
    """A summary sheet repeats the others, and would count each test twice."""
    kept = [layout for layout in layouts if "summary" not in (layout.sheet or "").lower()]
    if not any(gives_results(apply_mapping(k.header or [], None, ()).values()) for k in kept):
        return layouts
    for layout in layouts:
        if layout not in kept:
            message = f'The sheet "{layout.sheet}" was left out as a summary. Choose it to read it.'
            findings.about_file("sheet_left_out", message)
    return kept


def _with_roles(
    sections: list[Section], settings: ReadingsSettings, findings: Findings
) -> list[tuple[Section, dict[str, str]]]:
    mapped = [
        (section, apply_mapping(section.names, settings.mapping, settings.own_quantities))
        for section in sections
    ]
    usable = [(section, roles) for section, roles in mapped if gives_results(roles.values())]
    if not usable:
        raise _no_result_column(findings.file_name, sections)
    for sheet in {s.layout.sheet for s in sections} - {s.layout.sheet for s, _ in usable}:
        findings.about_file("sheet_left_out", f'The sheet "{sheet}" has no column of readings.')
    _note_columns(usable, settings, findings)
    return usable


def _no_result_column(file_name: str, sections: list[Section]) -> NeedsAnswer:
    names = sections[0].names[:12] if sections else []
    return NeedsAnswer(
        "mapping_needed",
        f"{file_name} has no column that is clearly a reading, such as diameters, swings, MTD, BPN "
        f"or MPD. Its columns are {', '.join(map(shown, names))}. Say what each holds; another "
        "quantity must first be defined for the organisation.",
        "mapping",
    )


def _note_columns(
    usable: list[tuple[Section, dict[str, str]]], settings: ReadingsSettings, findings: Findings
) -> None:
    roles = {name: role for _, each in usable for name, role in each.items()}
    findings.inferred["mapping"] = roles
    chosen = set(map(folded, settings.mapping or ()))
    for name, role in roles.items():
        phrase = heading_of(name).phrase if role == IGNORE else ""
        # Confirming a mapping is no choice about a column that could not have been mapped.
        if _LIKE_AN_OWN_QUANTITY.search(phrase) and _is_undefined(name, settings):
            message = (
                f"The column {shown(name)} was left out. To import it, define its quantity for "
                "the organisation, then change this file's columns."
            )
            findings.about_file("column_left_out", message)
        elif folded(name) not in chosen and _LIKE_A_RESULT.search(phrase):
            message = f"The column {shown(name)} was left out. Map it to a quantity to import it."
            findings.about_file("column_left_out", message)
    _note_grid(roles, findings)
    present = set(map(folded, roles))
    for name, role in (settings.mapping or {}).items():
        if role not in (IGNORE, "") and folded(name) not in present:
            findings.about_file("no_such_column", f"The mapped column {shown(name)} is not there.")


def _is_undefined(name: str, settings: ReadingsSettings) -> bool:
    return not is_statistic(name) and role_of(name, settings.own_quantities) is None


def _note_grid(roles: dict[str, str], findings: Findings) -> None:
    left_out = [name for name, role in roles.items() if role == IGNORE]
    grid = [shown(name) for name in left_out if _GRID.fullmatch(heading_of(name).phrase)]
    if len(grid) > 1 and _PLACE_ROLES.isdisjoint(roles.values()):
        findings.about_file(
            "grid_not_read",
            f"{' and '.join(grid[:2])} place no test, because grid coordinates are not read. Give "
            "latitude and longitude, a chainage, or the name of a test point that has its place.",
        )


def _tests_by_row(section: Section, roles: dict[str, str], source: Source) -> Iterator[list[Row]]:
    for number, cause in section.broken:
        source.warn(number, "bad_row", cause)
    columns, numbers = arrange(section, roles, source)
    paths = read_wheel_paths(columns, source)
    for index, particulars in enumerate(read_particulars(columns, numbers, source)):
        tests, is_blank = [], bool(paths)
        for readings in paths:
            results = readings.results(index, particulars["row"])
            is_blank = is_blank and results is None
            if results:
                if readings.path:
                    results["wheel_path"] = readings.path
                tests.append(particulars | results)
        if is_blank:
            source.warn(particulars["row"], "no_reading", "It has no reading, so it was left out.")
        yield tests
