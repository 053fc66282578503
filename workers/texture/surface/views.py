"""A cleaned surface as files: data for the browser's 3D view, a picture, and heights to keep."""

import io
from dataclasses import replace

import numpy as np

from workers.formats.json_output import json_of
from workers.texture.surface.cleaning import CleanSurface
from workers.texture.surface.height_map import Heights
from workers.texture.surface.parameters import resampled

BROWSER_POINTS = 220
PICTURE_POINTS = 900
HISTOGRAM_BINS = 60
KEPT_PITCH_MM = 0.25
KEPT_POINTS = 2000


def surface_json(surface: CleanSurface) -> bytes:
    """`z_mm` has a list for each of `y_mm`, with null outside the scanned area."""
    x_mm, y_mm, z_mm = _reduced(surface, BROWSER_POINTS)
    edges_mm, shares_pct = _histogram(surface)
    view = {
        "x_mm": x_mm.round(3).tolist(),
        "y_mm": y_mm.round(3).tolist(),
        "z_mm": np.ma.masked_invalid(z_mm.round(3)).tolist(),
        "histogram": {
            "height_mm": ((edges_mm[1:] + edges_mm[:-1]) / 2).round(4).tolist(),
            "share_pct": shares_pct.round(3).tolist(),
        },
    }
    return json_of(view)


def heights_npz(surface: CleanSurface) -> bytes:
    """For pairing with a photo: `heights_mm`, NaN where not measured, and its two spacings."""
    shape = np.array(surface.inside.shape)
    sides_mm = shape * (surface.map.row_spacing_mm, surface.map.spacing_mm)
    counts = np.rint(sides_mm / KEPT_PITCH_MM).clip(1, np.minimum(shape, KEPT_POINTS)).astype(int)
    measured = replace(surface, inside=surface.inside & ~surface.holes)
    z_mm, known = resampled(measured, int(counts[1]), int(counts[0]))
    row_spacing_mm, spacing_mm = sides_mm / counts
    stream = io.BytesIO()
    np.savez_compressed(
        stream,
        heights_mm=np.where(known, z_mm, np.nan).astype(np.float16),
        spacing_mm=spacing_mm,
        row_spacing_mm=row_spacing_mm,
    )
    return stream.getvalue()


def surface_png(surface: CleanSurface) -> bytes:
    # Importing matplotlib takes longer than analysing most scans.
    from matplotlib import colormaps
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import LightSource, Normalize
    from matplotlib.figure import Figure

    x_mm, y_mm, z_mm = _reduced(surface, PICTURE_POINTS)
    scale = ScalarMappable(Normalize(*np.nanpercentile(z_mm, [0.5, 99.9])), colormaps["cividis"])
    light = LightSource().hillshade(np.nan_to_num(z_mm), dx=x_mm[1] - x_mm[0], dy=y_mm[1] - y_mm[0])
    colours = scale.to_rgba(z_mm)
    colours[..., :3] *= 0.65 + 0.35 * light[..., None]
    figure = Figure(figsize=(10, 5.6), dpi=130, layout="constrained")
    plan, spread = figure.subplots(1, 2, width_ratios=(3, 1))
    plan.imshow(colours, origin="lower", extent=(x_mm[0], x_mm[-1], y_mm[0], y_mm[-1]))
    plan.set(title="Levelled surface", xlabel="x (mm)", ylabel="y (mm)")
    figure.colorbar(scale, ax=plan, label="Height (mm)", shrink=0.8)
    edges_mm, shares_pct = _histogram(surface)
    spread.stairs(shares_pct, edges_mm, orientation="horizontal", fill=True, color="#35456c")
    spread.set(title="Heights (mm)", xlabel="Share of the area (%)")
    spread.spines[["top", "right"]].set_visible(False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()


def _reduced(surface: CleanSurface, most_points: int) -> tuple[Heights, Heights, Heights]:
    rows, columns = surface.inside.shape
    z_mm, inside = resampled(surface, min(columns, most_points), min(rows, most_points))
    return (
        _centres(columns, z_mm.shape[1]) * surface.map.spacing_mm,
        _centres(rows, z_mm.shape[0]) * surface.map.row_spacing_mm,
        np.where(inside, z_mm.astype(float), np.nan),
    )


def _centres(count: int, reduced_count: int) -> Heights:
    return (np.arange(reduced_count) + 0.5) * count / reduced_count - 0.5


def _histogram(surface: CleanSurface) -> tuple[Heights, Heights]:
    counts, edges_mm = np.histogram(surface.map.heights_mm[surface.inside], HISTOGRAM_BINS)
    return edges_mm.astype(float), 100 * counts / counts.sum()
