"""Drawings as SVG, in millimetres from the top left.

A report may hold hundreds, and matplotlib would take a tenth of a second over each.
"""

import base64
from html import escape
from itertools import groupby
from unicodedata import east_asian_width

import numpy as np
from numpy.typing import ArrayLike

from workers.formats.pdf.document import Picture

INK, SOFT, FAINT, BLUE = "#1b2229", "#56606b", "#e3e7eb", "#0072b2"
TEXT_MM = 2.4
KEY_ROW_MM = 4.2
LONGEST_LABEL = 60
FONT = "DejaVu Sans"
# typst does not fall back on this font within a drawing.
EAST_ASIAN_FONT = "Noto Sans CJK SC"


def text_width_mm(text: str) -> float:
    """Near enough to keep labels apart. East Asian letters are square."""
    return TEXT_MM * sum(1.0 if _is_east_asian(letter) else 0.6 for letter in _label(text))


class Sketch:
    def __init__(self, width_mm: float, height_mm: float):
        self.width_mm, self.height_mm = width_mm, height_mm
        self.parts: list[str] = []
        self.keys: dict[str, str] = {}

    def stroke(
        self, x: ArrayLike, y: ArrayLike, colour: str = INK, width: float = 0.2, dash: float = 0
    ) -> None:
        """It breaks wherever a number is missing."""
        dashes = f' stroke-dasharray="{dash} {dash * 0.6}"' if dash else ""
        self.parts.append(
            f'<path d="{_outline(x, y)}" fill="none" stroke="{escape(colour)}" '
            f'stroke-width="{width}" stroke-linejoin="round"{dashes}/>'
        )

    def fill(self, x: ArrayLike, y: ArrayLike, colour: str, opacity: float = 1) -> None:
        self.parts.append(
            f'<path d="{_outline(x, y)}" fill="{escape(colour)}" fill-opacity="{opacity}"/>'
        )

    def dot(self, x: float, y: float, colour: str, radius: float = 0.9) -> None:
        self.parts.append(
            f'<circle cx="{x:.2f}" cy="{y:.2f}" r="{radius}" fill="{escape(colour)}" '
            'stroke="white" stroke-width="0.2"/>'
        )

    def text(
        self,
        x: float,
        y: float,
        text: str,
        anchor: str = "middle",
        colour: str = SOFT,
        turn: int = 0,
    ) -> None:
        """`y` is the middle of its height."""
        runs = "".join(
            f'<tspan font-family="{EAST_ASIAN_FONT if is_wide else FONT}">'
            f"{escape(''.join(letters))}</tspan>"
            for is_wide, letters in groupby(_label(text), _is_east_asian)
        )
        self.parts.append(
            f'<text transform="translate({x:.2f} {y:.2f}) rotate({turn})" y="{TEXT_MM * 0.36:.2f}" '
            f'text-anchor="{anchor}" fill="{escape(colour)}">{runs}</text>'
        )

    def image(self, png: bytes, x: float, y: float, width: float, height: float) -> None:
        self.parts.append(
            f'<image x="{x:.2f}" y="{y:.2f}" width="{width:.2f}" height="{height:.2f}" '
            'preserveAspectRatio="none" '
            f'href="data:image/png;base64,{base64.b64encode(png).decode()}"/>'
        )

    def clip(self, left: float, top: float, right: float, bottom: float, first: int = 0) -> None:
        """Trims the parts drawn so far, from the `first`."""
        name, edge = f"c{first}", _outline([left, right, right, left], [top, top, bottom, bottom])
        self.parts[first:] = [
            f'<clipPath id="{name}"><path d="{edge}Z"/></clipPath><g clip-path="url(#{name})">'
            f"{''.join(self.parts[first:])}</g>"
        ]

    def picture(self, caption: str = "") -> Picture:
        height_mm = self._draw_keys()
        svg = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{self.width_mm}mm" '
            f'height="{height_mm}mm" viewBox="0 0 {self.width_mm} {height_mm}" '
            f'font-size="{TEXT_MM}">{"".join(self.parts)}</svg>'
        )
        return Picture(svg.encode(), caption)

    def _draw_keys(self) -> float:
        """Under the drawing. It returns the height with them."""
        x, y = self.width_mm, self.height_mm - KEY_ROW_MM / 2 + 0.5
        for label, colour in self.keys.items():
            room = text_width_mm(label) + 9
            if x + room > self.width_mm:
                x, y = 0, y + KEY_ROW_MM
            self.stroke([x, x + 3.5], [y, y], colour, 2)
            self.text(x + 4.5, y, label, "start")
            x += room
        return round(y + KEY_ROW_MM / 2, 2)


def _is_east_asian(letter: str) -> bool:
    return east_asian_width(letter) in ("W", "F")


def _label(text: str) -> str:
    plain = "".join(letter if letter.isprintable() else " " for letter in text)
    return plain if len(plain) <= LONGEST_LABEL else f"{plain[: LONGEST_LABEL - 1]}…"


def _outline(x: ArrayLike, y: ArrayLike) -> str:
    points = np.column_stack(np.broadcast_arrays(x, y)).astype(float)
    is_known = np.isfinite(points).all(axis=1)
    follows = np.append(False, is_known[:-1])[: len(points)][is_known].tolist()
    return "".join(
        f"{'L' if joined else 'M'}{across:.2f} {down:.2f}"
        for joined, (across, down) in zip(follows, points[is_known].tolist(), strict=True)
    )
