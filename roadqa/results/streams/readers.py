"""Which function reads each method's streams, and what it gives back."""

from dataclasses import dataclass
from typing import Any

from roadqa.jobs.handlers import register_live_warm_up

READERS: dict[str, str] = {}


@dataclass(frozen=True)
class Progressed:
    """`cursor` and `live` are stored, and must not grow with the stream. Viewers see `live`."""

    cursor: dict[str, Any]
    live: dict[str, Any]
    has_more: bool = False


def register_reader(method: str, dotted_name: str) -> None:
    """The function takes a stream and its settings, and gives `Progressed`."""
    READERS[method] = dotted_name
    register_live_warm_up(dotted_name)
