"""What a report holds. Light enough for the web process."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

Tone = Literal["", "good", "warn", "bad", "muted"]


@dataclass(frozen=True)
class Heading:
    text: str
    level: Literal[1, 2] = 1
    on_new_page: bool = False


@dataclass(frozen=True)
class Paragraph:
    """With a tone other than muted, it is a boxed notice."""

    text: str
    tone: Tone = ""


@dataclass(frozen=True)
class Facts:
    """Labels and their values, in one or two columns."""

    pairs: Sequence[tuple[str, str]]
    columns: Literal[1, 2] = 2


@dataclass(frozen=True)
class Table:
    """Its headings repeat on each page. `tones` has one for each row, or none."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    # The columns that are set to the right, and those that share the spare width.
    numbers: Sequence[int] = ()
    wide: Sequence[int] = (0,)
    tones: Sequence[Tone] = ()


@dataclass(frozen=True)
class Picture:
    """SVG, PNG or JPEG."""

    content: bytes
    caption: str = ""


@dataclass(frozen=True)
class Pictures:
    """Side by side, `columns` to a row, each no taller than `height_mm`."""

    pictures: Sequence[Picture]
    columns: int = 1
    height_mm: float = 110
    on_one_page: bool = False


Block = Heading | Paragraph | Facts | Table | Pictures


@dataclass
class Document:
    title: str
    subtitle: str = ""
    issuer: str = ""
    logo: bytes | None = None
    # At the foot of every page, beside its number and the page count.
    reference: str = ""
    # Across every page, such as "Draft".
    watermark: str = ""
    paper: Literal["a4", "us-letter"] = "a4"
    blocks: list[Block] = field(default_factory=list)
