"""How much a centreline file may hold."""

from workers.formats.zips import MEGABYTE
from workers.refusals import CannotRead

LARGEST_FILE_BYTES = 1000 * MEGABYTE
LARGEST_TEXT_BYTES = 100 * MEGABYTE
MOST_LINES = 50_000
MOST_POINTS = 2_000_000
MOST_XML_NODES = 2_000_000
# Enough for the most points, with heights.
MOST_VALUES = 3 * MOST_POINTS
MOST_EQUATIONS = 1000
DEEPEST_NESTING = 100


def check_limit(name: str, count: float, limit: int, things: str) -> None:
    if count > limit:
        raise CannotRead(
            "too_large",
            f"{name} holds over {limit:,} {things}, which is the limit. "
            "Export only the roads that you need.",
        )


def check_size(name: str, size_bytes: int, limit_bytes: int | None = None) -> None:
    limit_bytes = limit_bytes or LARGEST_FILE_BYTES
    check_limit(name, size_bytes / MEGABYTE, limit_bytes // MEGABYTE, "MB")
