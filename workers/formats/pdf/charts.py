"""Charts for reports, as SVG in the report's own fonts."""

import io
from collections.abc import Callable

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager

from workers.formats.pdf.document import Picture
from workers.formats.pdf.fonts import CJK_FONT

fontManager.addfont(CJK_FONT)

MM_PER_INCH = 25.4
PAGE_WIDTH_MM = 174
STYLE = {
    "font.family": ["DejaVu Sans", FontProperties(fname=CJK_FONT).get_name()],
    # A name with two dollar signs is no formula.
    "text.parse_math": False,
    "font.size": 7.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8a949e",
    "axes.formatter.useoffset": False,
    "grid.color": "#e3e7eb",
    "legend.frameon": False,
}


def chart(
    draw: Callable[[Figure], object],
    caption: str = "",
    width_mm: float = PAGE_WIDTH_MM,
    height_mm: float = 60,
) -> Picture:
    stream = io.BytesIO()
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure((width_mm / MM_PER_INCH, height_mm / MM_PER_INCH), layout="constrained")
        draw(figure)
        figure.savefig(stream, format="svg", metadata={"Date": None, "Creator": None})
    return Picture(stream.getvalue(), caption)
