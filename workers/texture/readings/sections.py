"""A sheet cut into sections, each with one header and the title lines above it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from workers.contract import InputFile, Progress
from workers.formats.cells import filled_width, is_remark_row, plain_text
from workers.formats.faults import too_large
from workers.formats.layout import Layout, fit
from workers.formats.tables import data_rows
from workers.formats.text import WHITESPACE, ends_mid_line
from workers.texture.readings.columns import column_names, gives_results
from workers.texture.readings.vocabulary import is_known_heading, role_of

MAX_ROWS = 1_000_000
MAX_COLUMNS = 500
MAX_SECTIONS = 2000
TITLE_ROLES = frozenset(
    {"site", "date", "operator", "instrument", "purpose", "mix", "layer", "laid_on"}
    | {"lane", "wheel_path", "direction", "volume", "temperature", "quantity"}
)
_NUMBER_CELL = re.compile(r"\t[-+]?[.,]?\d")
_PROGRESS_ROWS = 20_000
# Few enough to be turned into columns while they are still in the processor's cache.
_BATCH_ROWS = 500
_MOST_SHARED = 20_000

# By role: the label as written, and its value.
Titles = dict[str, tuple[str, str]]


@dataclass
class Section:
    """Cells are held by column, and equal cells share one string, to keep a long table small."""

    layout: Layout
    header: list[str]
    titles: Titles
    named_width: int
    row_numbers: list[int] = field(default_factory=list)
    # Rows whose cells do not line up with the header, each with the cause.
    broken: list[tuple[int, str]] = field(default_factory=list)
    # Positions of rows that open with a word such as "Mean".
    footers: set[int] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.names = column_names(self.header)
        self.columns: list[list[str]] = [[] for _ in self.header]
        self._batch: list[list[str]] = []
        self._shared: dict[str, str] = {}
        self._ends_in_remarks = role_of(self.header[self.named_width - 1]) == "remarks"

    def add(self, number: int, cells: list[str], is_footer: bool) -> None:
        if not len(cells) == self.named_width == len(self.header):
            if not is_footer and (cause := self._misfit(cells)):
                self.broken.append((number, cause))
                return
            cells = self._fitted(cells)
        if is_footer:
            self.footers.add(len(self.row_numbers))
        self.row_numbers.append(number)
        self._batch.append(cells)
        if len(self._batch) == _BATCH_ROWS:
            self.flush()

    def flush(self) -> None:
        for column, cells in zip(self.columns, zip(*self._batch, strict=True), strict=False):
            column.extend(map(self._shared.setdefault, cells, cells))
        self._batch = []
        if len(self._shared) > _MOST_SHARED:
            self._shared = {}

    def was_added(self, number: int) -> bool:
        return bool(self._batch) and self.row_numbers[-1] == number

    def drop_cut_row(self) -> None:
        self._batch.pop()
        cause = "The last line is cut short. Copy or export the file again."
        self.broken.append((self.row_numbers.pop(), cause))

    def _misfit(self, cells: list[str]) -> str | None:
        if self.layout.sheet is not None:
            return None
        too_long = any(cells[self.named_width :]) and not self._ends_in_remarks
        too_short = self.layout.separator == WHITESPACE and (
            len(cells) < self.named_width - self._ends_in_remarks
        )
        if not (too_long or too_short):
            return None
        return (
            f"It has {filled_width(cells)} cells under {self.named_width} headings. Put quotation "
            "marks around any cell that holds the separator, or save the file as XLSX."
        )

    def _fitted(self, cells: list[str]) -> list[str]:
        if self._ends_in_remarks and self.layout.sheet is None:
            last = self.named_width - 1
            cells = [*cells[:last], self.layout.separator.join(filter(None, cells[last:]))]
        return fit(cells, len(self.header))


def read_sections(file: InputFile, layout: Layout, progress: Progress) -> Iterator[Section]:
    """A new header, or a new "Road: ..." line, starts a new section."""
    header = layout.header or [""] * layout.width
    if len(header) > MAX_COLUMNS:
        raise too_large(file, f"{MAX_COLUMNS} columns")
    titles = titles_in(layout.preamble, layout.separator)
    section = Section(layout, header, titles, layout.named_width or layout.width)
    section_count, row_count, is_short = 1, 0, False
    for number, cells in data_rows(file, layout):
        is_short = False
        if following := _section_opened_by(cells, section):
            section.flush()
            yield section
            section, section_count = following, section_count + 1
        else:
            section.add(number, cells, is_footer := is_remark_row(cells))
            is_short = len(cells) < section.named_width and not is_footer
            row_count += not is_footer
        if row_count > MAX_ROWS or section_count > MAX_SECTIONS:
            raise too_large(file, f"{MAX_ROWS:,} rows or {MAX_SECTIONS:,} headers")
        if number % _PROGRESS_ROWS == 0:
            progress(number / MAX_ROWS if number < MAX_ROWS else 1.0)
    if is_short and section.was_added(number) and ends_mid_line(file, layout.encoding):
        section.drop_cut_row()
    section.flush()
    yield section


def _section_opened_by(cells: list[str], section: Section) -> Section | None:
    first = cells[0] or next(filter(None, cells))
    if first[0].isdigit():
        return None
    if ":" in first and (titles := titles_in([cells], section.layout.separator)):
        return Section(section.layout, section.header, section.titles | titles, section.named_width)
    if _is_header(cells, section):
        return Section(
            section.layout, cells[:MAX_COLUMNS], section.titles, len(cells[:MAX_COLUMNS])
        )
    return None


def _is_header(cells: list[str], section: Section) -> bool:
    if _NUMBER_CELL.search("\t".join(cells)):
        return False
    roles = [role_of(cell) or "" for cell in cells if cell and is_known_heading(cell)]
    is_repeat = fit(cells, len(section.header)) == section.header
    return is_repeat or (len(set(roles)) > 1 and gives_results(roles))


def titles_in(lines: list[list[str]], separator: str) -> Titles:
    """Values that are clearly labelled: "Road: A1", or a label with its value in the next cell."""
    titles = {}
    for line in lines:
        cells = [" ".join(line)] if separator == WHITESPACE else list(filter(None, line))
        for label, value in _labelled([plain_text(cell).lstrip("# ") for cell in cells]):
            if (role := role_of(label)) in TITLE_ROLES and value:
                titles[role] = (label, value)
    return titles


def _labelled(cells: list[str]) -> Iterator[tuple[str, str]]:
    for position, (cell, following) in enumerate(zip(cells, [*cells[1:], ""], strict=False)):
        label, *value = (part.strip() for part in re.split("[:=]", cell, maxsplit=1))
        if any(value):
            yield label, value[0]
        elif following.endswith(":"):
            continue
        elif value or (position % 2 == 0 and role_of(following) not in TITLE_ROLES):
            yield label, following
