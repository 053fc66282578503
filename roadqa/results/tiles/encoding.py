"""Mapbox Vector Tile 2.1, written a column at a time.

A feature is nothing but protobuf varints, so a layer's features are one array of numbers. The
usual encoders work feature by feature, which takes longer than all the rest of a tile.
"""

from itertools import chain

import numpy as np
import polars as pl

EXTENT = 4096
POINT, LINE = 1, 2
_MOVE_TO, _LINE_TO = 1, 2
_DOUBLE = np.dtype([("head", "S3"), ("number", "<f8")])
# Stands in a table of numbers where nothing is to be written.
_NOTHING = -1


def encode_layer(
    name: str, kind: int, properties: pl.DataFrame, row: np.ndarray, xy: np.ndarray
) -> bytes:
    """`xy` holds whole-number vertices in order, and `row` their rows of `properties`."""
    if properties.is_empty():
        return b""
    tags, values = _tags(properties)
    keys = b"".join(_field(3, key.encode()) for key in properties.columns)
    head = b"\x78\x02" + _field(1, name.encode()) + b"\x28" + _varints(np.array([EXTENT]))
    return _field(3, head + _features(kind, tags, *_commands(row, xy)) + keys + values)


def _tags(properties: pl.DataFrame) -> tuple[np.ndarray, bytes]:
    """Each feature's pairs of key and value numbers, and the table of values."""
    tags = np.full((len(properties), properties.width, 2), _NOTHING)
    tables, size = [], 0
    # A lone measurement's value, min and max share one entry.
    for columns in _alike(properties):
        numbers, distinct = _numbered([properties.to_series(index) for index in columns])
        tags[:, columns, 1] = np.where(numbers == _NOTHING, _NOTHING, numbers + size).T
        tables.append(_values(distinct, properties.dtypes[columns[0]]))
        size += len(distinct)
    tags[..., 0] = np.where(tags[..., 1] == _NOTHING, _NOTHING, np.arange(properties.width))
    return tags.reshape(len(properties), -1), b"".join(tables)


def _alike(properties: pl.DataFrame) -> list[list[int]]:
    kinds = properties.dtypes
    return [[i for i, it in enumerate(kinds) if it == kind] for kind in dict.fromkeys(kinds)]


def _numbered(columns: list[pl.Series]) -> tuple[np.ndarray, np.ndarray]:
    """Each value's place among the distinct ones, and those. Polars is slow on so few."""
    if columns[0].dtype == pl.String:
        texts = [column.to_list() for column in columns]
        distinct = [text for text in dict.fromkeys(chain(*texts)) if text is not None]
        places = {None: _NOTHING} | {text: place for place, text in enumerate(distinct)}
        return np.array([[*map(places.get, each)] for each in texts]), np.array(distinct, object)
    values = np.array([column.to_numpy() for column in columns], float)
    numbers, is_given = np.full(values.shape, _NOTHING), ~np.isnan(values)
    present, numbers[is_given] = np.unique(values[is_given], return_inverse=True)
    return numbers, present


def _values(distinct: np.ndarray, kind: pl.DataType) -> bytes:
    if kind == pl.String:
        return b"".join(_field(4, _field(1, text.encode())) for text in distinct)
    if kind.is_integer():
        numbers = _zigzag(distinct.astype(np.int64))
        parts = np.broadcast_arrays(0x22, 1 + _sizes(numbers), 0x30, numbers)
        return _varints(np.column_stack(parts).ravel())
    doubles = np.empty(len(distinct), _DOUBLE)
    doubles["head"], doubles["number"] = b"\x22\x09\x19", distinct
    return doubles.tobytes()


def _commands(row: np.ndarray, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Drawing commands, and the row that each belongs to."""
    is_first = np.diff(row, prepend=-1) > 0
    is_second = np.roll(is_first, 1) & ~is_first
    steps = np.where(is_first[:, None], xy, xy - np.roll(xy, 1, axis=0))
    line_to = _LINE_TO | (np.bincount(row)[row] - 1) << 3
    command = np.select([is_first, is_second], [_MOVE_TO | 1 << 3, line_to], _NOTHING)
    return np.column_stack([command, _zigzag(steps)]).ravel(), np.repeat(row, 3)


def _features(kind: int, tags: np.ndarray, commands: np.ndarray, row: np.ndarray) -> bytes:
    tag_bytes = _sizes(tags).sum(axis=1)
    drawn_bytes = np.bincount(row, _sizes(commands)).astype(np.int64)
    size = 4 + _sizes(tag_bytes) + tag_bytes + _sizes(drawn_bytes) + drawn_bytes
    before = np.broadcast_arrays(0x12, size, 0x18, kind, 0x12, tag_bytes)
    heads = np.column_stack([*before, tags, *np.broadcast_arrays(0x22, drawn_bytes)])
    numbers = np.empty(heads.size + len(commands), np.int64)
    is_command = np.zeros(len(numbers), bool)
    is_command[np.arange(len(commands)) + (row + 1) * heads.shape[1]] = True
    numbers[is_command], numbers[~is_command] = commands, heads.ravel()
    return _varints(numbers[numbers != _NOTHING])


def _field(number: int, content: bytes) -> bytes:
    head, size = bytearray([number << 3 | 2]), len(content)
    while size > 0x7F:
        head.append(size & 0x7F | 0x80)
        size >>= 7
    return bytes([*head, size]) + content


def _zigzag(numbers: np.ndarray) -> np.ndarray:
    return (numbers << 1) ^ (numbers >> 63)


def _sizes(numbers: np.ndarray) -> np.ndarray:
    sizes = (numbers >= 0).astype(np.int64)
    for shift in range(7, int(numbers.max(initial=0)).bit_length(), 7):
        sizes += numbers >= 1 << shift
    return sizes


def _varints(numbers: np.ndarray) -> bytes:
    sizes = _sizes(numbers)
    written = np.empty(sizes.sum(), np.uint8)
    at = np.cumsum(sizes) - sizes
    while len(numbers):
        has_more = numbers > 0x7F
        written[at] = numbers.astype(np.uint8) & 0x7F | has_more.view(np.uint8) << 7
        numbers, at = numbers[has_more] >> 7, at[has_more] + 1
    return written.tobytes()
