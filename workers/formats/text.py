"""Delimited text: its head, its separator, and its lines as cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO

from charset_normalizer import from_bytes

from workers.contract import InputFile, Progress
from workers.formats.cells import looks_numeric
from workers.refusals import CannotRead

HEAD_BYTES = 64 * 1024
HEAD_LINES = 200
MAX_LINE_LENGTH = 1_000_000
BLOCK_CHARACTERS = 4 * 1024**2
MOST_BLOCK_CELLS = 20_000_000
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
WHITESPACE = " "
SEPARATORS = ("\t", ";", "|", ",", WHITESPACE)

# A row's number as an editor or a spreadsheet shows it, and its stripped cells.
NumberedRow = tuple[int, list[str]]

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_SPACED_CELL = re.compile(r'"([^"]*)"|(\S+(?:\s[(\[][^()\[\]]{1,20}[)\]])?)')


def decode(file: InputFile, data: bytes) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    # Tables of numbers are not prose, so any encoding that fits will do, in order of preference.
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=100, preemptive_behaviour=False)
    match = min(matches, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    if match is None or _CONTROL.search(text := str(match), 0, 1024):
        raise not_a_table(file)
    return text, match.encoding


def not_a_table(file: InputFile) -> CannotRead:
    return CannotRead(
        "not_a_table",
        f"{file.name} is not a table. Check that it is the right file, and save it as XLSX or "
        "as CSV in UTF-8.",
    )


def line_too_long(file: InputFile) -> CannotRead:
    return CannotRead(
        "line_too_long",
        f"{file.name} has a line of over {MAX_LINE_LENGTH:,} characters, so it is not a table "
        "that can be read. Export it with one row to a line.",
    )


def read_head(file: InputFile) -> tuple[list[str], str]:
    """The first whole lines, and the encoding. A grid's long lines make the head longer."""
    with file.path.open("rb") as stream:
        data = stream.read(HEAD_BYTES)
        if data.count(b"\n") < 30:
            data += stream.read(2 * MAX_LINE_LENGTH)
        data += stream.readline(MAX_LINE_LENGTH)
        # The second half of a UTF-16 line end.
        data += stream.read(1) if stream.peek(1)[:1] == b"\0" else b""
    text, encoding = decode(file, data)
    lines = [line for _, line in zip(range(HEAD_LINES), lines_of(text), strict=False)]
    if any(len(line) > MAX_LINE_LENGTH for line in lines):
        raise line_too_long(file)
    if text.lstrip()[:1] in ("<", "{") or text.startswith("%PDF"):
        raise not_a_table(file)
    return lines, encoding


def line_blocks(
    file: InputFile, encoding: str, first_row: int, width: int, progress: Progress
) -> Iterator[tuple[int, str]]:
    """Whole lines from `first_row` on, a few megabytes at a time, with the first one's number."""
    size = file.path.stat().st_size
    with file.path.open("rb") as raw, io.TextIOWrapper(raw, encoding, "replace") as stream:
        for _ in range(first_row - 1):
            stream.readline(MAX_LINE_LENGTH + 1)
        while lines := stream.read(BLOCK_CHARACTERS):
            rest = stream.readline(MAX_LINE_LENGTH)
            if len(rest) == MAX_LINE_LENGTH:
                raise line_too_long(file)
            lines = (lines + rest).removeprefix("\ufeff")
            line_count = lines.count("\n")
            # A parser makes every row as wide as the table, however little its line holds.
            if line_count * width > MOST_BLOCK_CELLS:
                raise _mostly_blank(file, first_row, width)
            yield first_row, lines
            first_row += line_count
            progress(raw.tell() / size)


def _mostly_blank(file: InputFile, line: int, width: int) -> CannotRead:
    return CannotRead(
        "bad_row",
        f"{file.name}, from line {line}: most lines are blank or far short of the table's "
        f"{width:,} columns. Delete them, or export the file again.",
    )


def count_lines(stream: IO[bytes]) -> int:
    return sum(block.count(b"\n") for block in iter(partial(stream.read, BLOCK_CHARACTERS), b""))


def ends_mid_line(file: InputFile, encoding: str) -> bool:
    with file.path.open("rb") as stream:
        stream.seek(max(0, file.path.stat().st_size - 2))
        return bool(encoding) and not stream.read().rstrip(b"\0").endswith((b"\n", b"\r"))


def lines_of(text: str) -> Iterable[str]:
    return io.StringIO(text, newline=None)


def split_rows(
    file: InputFile, lines: Iterable[str], separator: str, first_row: int = 1
) -> Iterator[NumberedRow]:
    """Every row that is not blank."""
    if separator == WHITESPACE:
        rows = enumerate(map(_split_on_spaces, lines), first_row)
        yield from (row for row in rows if row[1])
        return
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number = first_row
    try:
        for cells in reader:
            cells = list(map(str.strip, cells))
            if any(cells):
                yield number, cells
            number = first_row + reader.line_num
    except csv.Error as error:
        raise runaway_cell(file, number) from error


def runaway_cell(file: InputFile, line: int) -> CannotRead:
    return CannotRead(
        "bad_row",
        f"{file.name}, line {line}: a cell runs on without end. Look there for a quotation mark "
        "that is never closed.",
    )


def _split_on_spaces(line: str) -> list[str]:
    if '"' in line or "(" in line or "[" in line:
        return [quoted or bare for quoted, bare in _SPACED_CELL.findall(line)]
    return line.split()


def find_separator(file: InputFile, lines: list[str]) -> str:
    """The first that leaves only numbers, or else the one that splits most lines alike."""
    lines = [line[:2000] for line in lines if line.strip()]
    if _is_one_column_with_decimal_commas(lines):
        return ";"
    scores: dict[str, int] = {}
    for separator in SEPARATORS:
        rows = [cells for _, cells in split_rows(file, lines, separator)]
        body = rows[len(rows) // 2 :][-20:]
        width = Counter(map(len, body)).most_common(1)[0][0] if body else 0
        if width < 2:
            continue
        if all(looks_numeric(cell) for cells in body for cell in cells[:8] if cell):
            return separator
        if separator != WHITESPACE or not scores:
            scores[separator] = sum(len(cells) == width for cells in rows)
    return max(scores, key=scores.__getitem__, default=";")


def _is_one_column_with_decimal_commas(lines: list[str]) -> bool:
    """Under a heading with no comma, "-7,41" is one number and not two."""
    pairs = [re.fullmatch(r"(-?\d+),\d+", line.strip()) for line in lines]
    others = [line for line, pair in zip(lines, pairs, strict=True) if not pair]
    if not others or not any(pairs) or pairs[0] or any("," in line for line in others[-1:]):
        return False
    wholes = [int(pair[1]) for pair in pairs if pair]
    return wholes != sorted(set(wholes)) or len(wholes) < 10
