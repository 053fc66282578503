"""The frame as a sheet to print. One drawing serves A4 and Letter, PDF and PNG."""

import io

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path
from PIL import Image

from workers.texture.frame import layout
from workers.texture.frame.layout import PAPERS_MM, SCALE_BAR_MM, WINDOW_MM
from workers.texture.frame.markers import DICTIONARY

PNG_PX_PER_MM = 10
MM_PER_INCH = 25.4
BAR_Y_MM = 85.0
SIDE_X_MM = (-130.0, 99.0)
PREPARING = """\
1  Print at 100 %
(actual size), on
matt paper or card.

2  Measure the bar
below. If it is not
200 mm long, give
its length with
the photos.

3  Cut out the
window along the
dashed line.

4  Lay the sheet on
dry, swept pavement,
long side along the
traffic. Tape or weigh
down its corners, so
that it cannot move."""
SHOOTING = """\
5  Hold the phone
25 to 30 cm up, with
every black square
in the picture.
No zoom, no flash.

6  Take five photos:
one from above,
then one from 8 cm
to the left, right,
front and back.

7  Tilt the phone to
aim at the window
each time, and
hold it still.

8  Keep your shadow
off the window, or
shade it for all five."""


def frame_pdf(paper: str = "a4") -> bytes:
    stream = io.BytesIO()
    details = {"Title": "RoadQA photo frame", "CreationDate": None}
    _drawing(paper).savefig(stream, format="pdf", metadata=details)
    return stream.getvalue()


def frame_png(paper: str = "a4") -> bytes:
    """The whole sheet at 10 px per mm, with its window transparent."""
    canvas = FigureCanvasAgg(_drawing(paper))
    canvas.draw()
    pixels = np.array(canvas.buffer_rgba())
    corners_px = (layout.corners_of(WINDOW_MM) + _middle_mm(paper)) * PNG_PX_PER_MM
    (left, top), _, (right, bottom), _ = np.rint(corners_px).astype(int)
    pixels[top:bottom, left:right] = (255, 255, 255, 0)
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, "PNG", dpi=(PNG_PX_PER_MM * MM_PER_INCH,) * 2)
    return stream.getvalue()


def _middle_mm(paper: str) -> layout.Points:
    """On a whole pixel of the PNG, so that every marker's edge is too."""
    return np.round(np.array(PAPERS_MM[paper]) / 2, 1)


def _drawing(paper: str) -> Figure:
    (width_mm, height_mm), (left_mm, top_mm) = PAPERS_MM[paper], _middle_mm(paper)
    # The crumb stops a rounding error from costing the PNG its last pixel.
    inches = width_mm / MM_PER_INCH + 1e-9, height_mm / MM_PER_INCH + 1e-9
    figure = Figure(figsize=inches, dpi=PNG_PX_PER_MM * MM_PER_INCH, facecolor="white")
    page = figure.add_axes((0, 0, 1, 1))
    page.set(xlim=(-left_mm, width_mm - left_mm), ylim=(height_mm - top_mm, -top_mm))
    page.set_axis_off()
    for draw in (_draw_markers, _draw_window, _draw_scale_bar, _draw_words):
        draw(page)
    return figure


def _draw_markers(page: Axes) -> None:
    """As one path, since separate squares print with hairlines between them."""
    cell_mm = layout.MARKER_MM / layout.MARKER_CELLS
    square = np.asarray(Path.unit_rectangle().vertices)
    squares = [
        Path((square + cell[::-1]) * cell_mm + corners_mm[0], closed=True)
        for number, corners_mm in enumerate(layout.MARKER_CORNERS_MM)
        for cell in np.argwhere(DICTIONARY.generateImageMarker(number, layout.MARKER_CELLS) == 0)
    ]
    ink = PathPatch(Path.make_compound_path(*squares), color="black", linewidth=0, snap=False)
    page.add_artist(ink)


def _draw_window(page: Axes) -> None:
    width_mm, height_mm = WINDOW_MM[0] - 0.4, WINDOW_MM[1] - 0.4
    corner_mm = -width_mm / 2, -height_mm / 2
    page.add_artist(Rectangle(corner_mm, width_mm, height_mm, fill=False, ls="--", lw=0.6))
    words = f"Cut out this window\n{WINDOW_MM[0]:.0f} × {WINDOW_MM[1]:.0f} mm"
    page.text(0, 0, words, size=13, color="0.4", ha="center", va="center", linespacing=1.6)


def _draw_scale_bar(page: Axes) -> None:
    ticks_mm = np.arange(0, SCALE_BAR_MM + 1, 10)
    rises_mm = np.where(ticks_mm % 50, 1.5, 3)
    page.hlines(BAR_Y_MM, -SCALE_BAR_MM / 2, SCALE_BAR_MM / 2, color="black", linewidth=1)
    page.vlines(ticks_mm - SCALE_BAR_MM / 2, BAR_Y_MM - rises_mm, BAR_Y_MM, "black", linewidth=0.6)
    words = f"This bar is {SCALE_BAR_MM:.0f} mm long from end to end when the print scale is right."
    page.text(0, BAR_Y_MM + 2.5, words, size=9, ha="center", va="top")


def _draw_words(page: Axes) -> None:
    page.text(0, -87, "RoadQA photo frame", size=16, weight="bold", ha="center")
    page.text(0, -80.5, "←  direction of traffic  →", size=9, ha="center")
    for x_mm, words in zip(SIDE_X_MM, (PREPARING, SHOOTING), strict=True):
        page.text(x_mm, -73, words, size=8.2, va="top", linespacing=1.7)
