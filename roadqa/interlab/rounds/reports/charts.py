"""Small SVG charts, the same on a page and in a PDF."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

from roadqa.interlab.rounds.comparisons import Pairing
from workers.formats.pdf.document import Picture

WIDTH, LEFT, RIGHT, TOP = 400, 48, 392, 10
INK, SOFT, RULE, OTHER = "#18212b", "#505c69", "#e8ebee", "#9aa7b4"
OWN, WARN, BAD = "#0b5cad", "#b87400", "#a8231a"
MOST_LABELS = 30
LONGEST_LABEL = 44
# In a PDF, a chart's text does not fall back on another font by itself.
CJK = re.compile("[\u2e80-\ud7af\uf900-\ufaff\uff00-\uffef]+")


@dataclass(frozen=True)
class Axis:
    least: float
    most: float
    start_px: float
    end_px: float

    def at(self, value: float) -> float:
        share = (min(max(value, self.least), self.most) - self.least) / (self.most - self.least)
        return self.start_px + share * (self.end_px - self.start_px)

    @property
    def ticks(self) -> list[float]:
        rough = (self.most - self.least) / 7
        power = 10 ** math.floor(math.log10(rough))
        step = next(digit * power for digit in (1, 2, 5, 10) if digit * power >= rough)
        first, last = math.ceil(self.least / step), math.floor(self.most / step)
        return [multiple * step for multiple in range(first, last + 1)]


def _tag(name: str, text: str = "", **attributes: object) -> str:
    said = (
        f'{key.replace("_", "-")}="{f"{it:.1f}" if isinstance(it, float) else escape(str(it))}"'
        for key, it in attributes.items()
    )
    return f"<{name} {' '.join(said)}>{text}</{name}>"


def _text(x: float, y: float, words: str, anchor: str = "middle", turn: int = 0) -> str:
    words = "".join(letter if letter.isprintable() else " " for letter in words)
    words = words if len(words) <= LONGEST_LABEL else f"{words[: LONGEST_LABEL - 1]}…"
    place = f"translate({x:.1f} {y:.1f}) rotate({turn})"
    marked = CJK.sub(
        lambda run: _tag("tspan", run[0], font_family="Noto Sans CJK SC"), escape(words)
    )
    return _tag("text", marked, transform=place, text_anchor=anchor, fill=SOFT)


def _line(x1: float, y1: float, x2: float, y2: float, colour: str, dashes: str = "none") -> str:
    return _tag("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=colour, stroke_dasharray=dashes)


def _grid(axis: Axis, title: str) -> list[str]:
    parts = [_text(11, (axis.start_px + axis.end_px) / 2, title, turn=-90)]
    for tick in axis.ticks:
        y = axis.at(tick)
        parts += [_line(LEFT, y, RIGHT, y, RULE), _text(LEFT - 5, y + 3.5, f"{tick:g}", "end")]
    return parts


def _picture(parts: Sequence[str], height: int, caption: str) -> Picture:
    frame = {"xmlns": "http://www.w3.org/2000/svg", "viewBox": f"0 0 {WIDTH} {height}"}
    font = {"font_family": "Inter Variable, DejaVu Sans", "font_size": 11}
    svg = _tag("svg", "".join(parts), role="img", **frame, **font, aria_hidden="true")
    return Picture(svg.encode(), caption)


def _scored(values: Sequence[float], limits: tuple[float, float], is_signed: bool) -> Axis:
    """A wild score is cut off at the edge, so that the rest can still be read."""
    most = 1.12 * min(max(limits[1], *map(abs, values)), 3 * limits[1])
    return Axis(-most if is_signed else 0, most, 165, TOP)


def _limit_lines(axis: Axis, limits: tuple[float, float]) -> list[str]:
    lines = [(0.0, SOFT, "none")]
    for sign in (1, -1) if axis.least < 0 else (1,):
        lines += [(sign * limits[0], WARN, "4 3"), (sign * limits[1], BAD, "none")]
    return [_line(LEFT, axis.at(at), RIGHT, axis.at(at), *look) for at, *look in lines]


def _slots(count: int) -> tuple[float, list[float]]:
    width = (RIGHT - LEFT) / count
    return width, [LEFT + (at + 0.5) * width for at in range(count)]


def bars(
    title: str,
    values: Mapping[str, float],
    limits: tuple[float, float],
    caption: str,
    own: str = "",
) -> Picture:
    """With `own`, that laboratory's bar is marked and no other is named."""
    axis = _scored(list(values.values()), limits, is_signed=title != "k")
    slot, middles = _slots(len(values))
    parts, width = _grid(axis, title), min(0.7 * slot, 28.0)
    for x, (code, value) in zip(middles, values.items(), strict=True):
        top, bottom = sorted((axis.at(0), axis.at(value)))
        size = {"width": width, "height": max(bottom - top, 1.5)}
        fill = OWN if own in ("", code) else OTHER
        parts.append(_tag("rect", "", x=x - width / 2, y=top, fill=fill, **size))
        if code == own:
            parts.append(_text(x, 181, "You"))
        elif not own and len(values) <= MOST_LABELS:
            parts.append(_text(x, 181, code) if slot > 36 else _text(x + 4, 170, code, "end", -90))
    return _picture([*parts, *_limit_lines(axis, limits)], 205, caption)


def history(rounds: Sequence[Sequence[float]], caption: str) -> Picture:
    """A column of scores for each round, numbered as in the table."""
    axis = _scored([score for scores in rounds for score in scores], (2, 3), is_signed=True)
    parts = [*_grid(axis, "Score"), *_limit_lines(axis, (2, 3)), _text(220, 198, "Round")]
    for number, (x, scores) in enumerate(zip(_slots(len(rounds))[1], rounds, strict=True), 1):
        parts.append(_text(x, 181, str(number)))
        parts += [_tag("circle", cx=x, cy=axis.at(it), r=4, fill=OWN, opacity=0.8) for it in scores]
    return _picture(parts, 205, caption)


def youden(pairing: Pairing, own: str = "") -> Picture | None:
    """Both axes have one scale, so bias runs along the diagonal."""
    if pairing.youden is None:
        return None
    (x0, y0), radius = pairing.youden.medians, pairing.youden.radius
    offsets = (max(abs(x - x0), abs(y - y0)) for x, y in pairing.points.values())
    reach = 1.2 * max(radius, *offsets, 1e-4 * max(abs(x0), abs(y0))) or 1.0
    bottom = TOP + RIGHT - LEFT
    across = Axis(x0 - reach, x0 + reach, LEFT, RIGHT)
    up = Axis(y0 - reach, y0 + reach, bottom, TOP)
    x, y = across.at(x0), up.at(y0)
    parts = [*_grid(up, pairing.axes[1]), _text(x, bottom + 34, pairing.axes[0])]
    for tick in across.ticks:
        at = across.at(tick)
        parts += [_line(at, TOP, at, bottom, RULE), _text(at, bottom + 15, f"{tick:g}")]
    parts += [_line(LEFT, y, RIGHT, y, OTHER), _line(x, TOP, x, bottom, OTHER)]
    parts.append(_line(LEFT, bottom, RIGHT, TOP, OTHER, "4 3"))
    parts.append(_tag("circle", cx=x, cy=y, r=across.at(x0 + radius) - x, fill="none", stroke=WARN))
    parts += _laboratories(pairing, across, up, own)
    return _picture(parts, bottom + 42, f"Youden plot: {pairing.measured}")


def _laboratories(pairing: Pairing, across: Axis, up: Axis, own: str) -> list[str]:
    """A code is left off where it would cover another. The farthest out are named first."""
    spots = {code: (across.at(x), up.at(y)) for code, (x, y) in pairing.points.items()}
    look = {"r": 4, "fill": OTHER if own else OWN, "stroke": "#fff"}
    parts = [_tag("circle", "", cx=x, cy=y, **look) for x, y in sorted(spots.values())]
    if own in spots:
        x, y = spots[own]
        parts += [_tag("circle", cx=x, cy=y, r=6, fill=OWN, stroke=INK), _text(x, y - 10, "You")]
    named: list[tuple[float, float]] = []
    middle = (LEFT + RIGHT) / 2, (up.start_px + up.end_px) / 2
    for code in [] if own else sorted(spots, key=lambda it: -math.dist(spots[it], middle)):
        x, y = spots[code]
        if all(abs(x - other_x) > 32 or abs(y - other_y) > 16 for other_x, other_y in named):
            named.append((x, y))
            parts.append(_text(x, y - 8, code))
    return parts
