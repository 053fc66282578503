"""The evidence of profiles, scans, photos and field readings."""

import io
import json
from typing import Any

import numpy as np
from matplotlib import colormaps
from PIL import Image

from roadqa.acceptance.reports.pdf.exhibit import Exhibit
from roadqa.projects.display import LENGTH, Shown, shown
from roadqa.specimens.templatetags.texture import run_facts, working
from workers.formats.pdf.document import Block, Facts, Heading, Picture, Pictures
from workers.formats.pdf.plots import HALF_WIDTH_MM, Axis, Plot
from workers.formats.pdf.sketch import BLUE
from workers.texture.quantities import MPD

MOST_SAMPLES = 700


def profile(exhibit: Exhibit) -> list[Block]:
    blocks: list[Block] = [Facts(run_facts(exhibit.project, exhibit.analysis))]
    if content := exhibit.file("profile.json"):
        trace, depth = json.loads(content)["traces"][0], shown(exhibit.project, MPD)
        pictures = [_envelope(trace, shown(exhibit.project, LENGTH), depth)]
        if details := trace["details"]:
            pictures.append(_close_up(details[len(details) // 2], depth))
        blocks.append(Pictures(pictures, 2))
    return blocks


def surface(exhibit: Exhibit) -> list[Block]:
    """For a scan, a photoset or a photo, with whichever pictures it has."""
    pictures = exhibit.photo("orthophoto.jpg", "The pavement analysed, from straight above.")
    if content := exhibit.file("surface.json"):
        view, depth = json.loads(content), shown(exhibit.project, MPD)
        is_estimate = bool(exhibit.analysis.model_hash)
        caption = "Heights as the model estimates them." if is_estimate else "The levelled surface."
        heights = _heights(view, depth, caption)
        pictures = [*pictures, heights] if pictures else [heights, _histogram(view, depth)]
    return [Pictures(pictures, 2, 60)] if pictures else []


def readings(exhibit: Exhibit) -> list[Block]:
    if exhibit.test.shape == exhibit.test.Shape.SECTIONS:
        return []
    parts = working(exhibit.project, exhibit.analysis)
    return [it for title, steps in parts for it in (Heading(title, 2), Facts(steps, 1))]


def _scaled(values: Any, look: Shown) -> np.ndarray:
    return np.array(values, dtype=float) * look.factor


def _envelope(trace: dict[str, Any], length: Shown, depth: Shown) -> Picture:
    envelope = trace["envelope"]
    lows, highs = (_scaled(envelope[name], depth) for name in ("min_mm", "max_mm"))
    firsts = np.arange(0, len(lows), len(lows) // 250 + 1)
    lows, highs = np.fmin.reduceat(lows, firsts), np.fmax.reduceat(highs, firsts)
    along = _scaled(firsts * envelope["step_m"], length)
    x = Axis.over(f"Distance ({length.unit})", along, margin=0)
    plot = Plot(x, Axis.over(f"Height ({depth.unit})", lows, highs), HALF_WIDTH_MM, 36)
    bars = np.column_stack([lows, highs, np.full(len(lows), np.nan)]).ravel()
    plot.line(np.repeat(along, 3), bars)
    return plot.picture(f"Lowest and highest heights as read, from “{trace['name']}”.")


def _close_up(detail: dict[str, Any], depth: Shown) -> Picture:
    along, up = (_scaled(detail[name][:MOST_SAMPLES], depth) for name in ("along_mm", "height_mm"))
    x = Axis.over(f"Distance ({depth.unit})", along, margin=0)
    plot = Plot(x, Axis.over(f"Height ({depth.unit})", up), HALF_WIDTH_MM, 36)
    plot.line(along, up, width=0.15)
    return plot.picture("A close-up from the middle, with every sample.")


def _heights(view: dict[str, Any], depth: Shown, caption: str) -> Picture:
    x, y, z = (_scaled(view[name], depth) for name in ("x_mm", "y_mm", "z_mm"))
    low, high = np.nanpercentile(z, [0.5, 99.5])
    colours, stream = colormaps["cividis"]((z[::-1] - low) / (high - low), bytes=True), io.BytesIO()
    Image.fromarray(colours).save(stream, "PNG", compress_level=1)
    # Both axes have one scale, in a frame of 65 by 44 mm.
    per_mm = max(x[-1] / 65, y[-1] / 44)
    axes = Axis(f"x ({depth.unit})", 0, 65 * per_mm), Axis(f"y ({depth.unit})", 0, 44 * per_mm)
    plot = Plot(*axes, HALF_WIDTH_MM, 55)
    plot.image(stream.getvalue(), (x[0], x[-1]), (y[0], y[-1]))
    ends = (depth.text(end / depth.factor) for end in (low, high))
    return plot.picture("{} Dark blue is {} and yellow {}.".format(caption, *ends))


def _histogram(view: dict[str, Any], depth: Shown) -> Picture:
    histogram = view["histogram"]
    heights, shares = _scaled(histogram["height_mm"], depth), histogram["share_pct"]
    x = Axis.over(f"Height ({depth.unit})", heights)
    plot = Plot(x, Axis.over("Share of area (%)", 0, shares), HALF_WIDTH_MM, 55)
    plot.area([heights[0], *heights, heights[-1]], [0, *shares, 0], BLUE, 0.7)
    return plot.picture("The spread of heights.")
