"""The vertices of a PLY point cloud or mesh, in text or binary."""

import re
import warnings
from dataclasses import dataclass, field
from typing import BinaryIO

import numpy as np

from workers.contract import InputFile
from workers.formats.scans.preamble import stated_in
from workers.formats.scans.shapes import (
    MAX_CLOUD_POINTS,
    Cloud,
    Numbers,
    cut_short,
    not_a_scan,
    refuse_over,
)

MAX_HEADER_BYTES = 64 * 1024
BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
TYPE_NAMES = {
    "char": "int8",
    "uchar": "uint8",
    "short": "int16",
    "ushort": "uint16",
    "int": "int32",
    "uint": "uint32",
    "float": "float32",
    "double": "float64",
}
TYPES = TYPE_NAMES | {name: name for name in (*TYPE_NAMES.values(), "int64", "uint64")}


@dataclass
class Element:
    count: int
    # By name, in file order. A list has no fixed size, and so no type here.
    properties: dict[str, str | None] = field(default_factory=dict)

    def record(self, byte_order: str) -> np.dtype:
        return np.dtype(list(self.properties.items())).newbyteorder(byte_order)  # type: ignore[arg-type]


@dataclass
class Header:
    size: int
    encoding: str = ""
    elements: dict[str, Element] = field(default_factory=dict)
    comments: list[str] = field(default_factory=list)


def is_ply(file: InputFile) -> bool:
    return bool(re.match(rb"(\xef\xbb\xbf)?ply\s", file.head(8), re.IGNORECASE))


def read_ply(file: InputFile) -> Cloud:
    header = read_header(file)
    names = list(header.elements)
    if "vertex" not in names or not {*"xyz"} <= header.elements["vertex"].properties.keys():
        raise not_a_scan(file, "it has no vertices with x, y and z")
    *before, vertices = (header.elements[name] for name in names[: names.index("vertex") + 1])
    sized = [vertices] if header.encoding == "ascii" else [*before, vertices]
    if any(None in element.properties.values() for element in sized):
        raise not_a_scan(file, "it has lists before or among its vertices")
    refuse_over(MAX_CLOUD_POINTS, vertices.count, file)
    with file.path.open("rb") as stream:
        stream.seek(header.size)
        if header.encoding == "ascii":
            points = _text_points(file, stream, before, vertices)
        else:
            points = _binary_points(file, header, before, vertices)
    stated = stated_in(header.comments)
    return Cloud(points, stated.xy_unit, stated.unit)


def read_header(file: InputFile) -> Header:
    head = file.head(MAX_HEADER_BYTES)
    if not (end := re.search(rb"^end_header[ \t\r]*\n", head, re.MULTILINE)):
        raise cut_short(file, "its PLY header does not end")
    header = Header(size=end.end())
    for line in head[: end.start()].decode(errors="replace").splitlines()[1:]:
        if not _take_line(header, line.lower().split()):
            raise cut_short(file, f'its PLY header has the line "{line[:60]}"')
    if not header.encoding:
        raise cut_short(file, "its PLY header names no format")
    return header


def _take_line(header: Header, words: list[str]) -> bool:
    latest = next(reversed(header.elements.values()), None)
    match words:
        case ["format", encoding, _] if encoding in BYTE_ORDERS:
            header.encoding = encoding
        case ["element", name, count] if count.isdecimal() and len(count) < 13:
            header.elements[name] = Element(int(count))
        case ["property", "list", _, _, name] if latest:
            latest.properties[name] = None
        case ["property", kind, name] if latest and kind in TYPES and name not in latest.properties:
            latest.properties[name] = TYPES[kind]
        case ["format" | "element" | "property", *_]:
            return False
        case _:
            header.comments.append(" ".join(words[1:]))
    return True


def _binary_points(
    file: InputFile, header: Header, before: list[Element], vertices: Element
) -> Numbers:
    order = BYTE_ORDERS[header.encoding]
    start = header.size + sum(element.count * element.record(order).itemsize for element in before)
    record = vertices.record(order)
    present = max(0, file.path.stat().st_size - start) // record.itemsize
    _refuse_missing(file, present, vertices)
    records = np.fromfile(file.path, record, vertices.count, offset=start)
    with np.errstate(invalid="ignore"):
        # Adding zero quietens signalling NaNs, which NumPy would warn of at every later step.
        return np.stack([records[axis] for axis in "xyz"], dtype=float) + 0.0


def _text_points(
    file: InputFile, stream: BinaryIO, before: list[Element], vertices: Element
) -> Numbers:
    columns = [list(vertices.properties).index(axis) for axis in "xyz"]
    skipped = sum(element.count for element in before)
    try:
        # A file with no rows is refused below, in better words than NumPy's warning.
        with warnings.catch_warnings(action="ignore"):
            rows = np.loadtxt(
                stream, usecols=columns, skiprows=skipped, max_rows=vertices.count, ndmin=2
            )
    except ValueError as error:
        raise cut_short(
            file, f"a vertex cannot be read ({str(error)[:100].rstrip('.')})"
        ) from error
    _refuse_missing(file, len(rows), vertices)
    return np.ascontiguousarray(rows.T)


def _refuse_missing(file: InputFile, present: int, vertices: Element) -> None:
    if present < vertices.count:
        raise cut_short(file, f"it holds {present:,} of its {vertices.count:,} points")
