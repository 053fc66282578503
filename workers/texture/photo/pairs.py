"""A data set's examples as light and heights on the networks' grid."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from tokenize import TokenError

import numpy as np

from workers.contract import InputFile, Progress, parse_settings
from workers.formats.zips import ZipLimits, open_zip
from workers.learning.dataset import Dataset, Example
from workers.refusals import CannotAnalyse, CannotRead, Refusal
from workers.texture.photo.grid import (
    PATCH_PX,
    PITCH_MM,
    middle_of,
    on_grid,
    peak_depth_mm,
    relative_light,
)
from workers.texture.photo.registration import registered
from workers.texture.photo.scaling import LARGEST_PX, scaled_photo
from workers.texture.photo.spec import PhotoSettings
from workers.texture.surface.holes import fill_holes

ZIP_LIMITS = ZipLimits(20, 200, "Export the data set again.", harmless_mb=200)
FINEST_MM, COARSEST_MM = 0.001, 2.0
LEAST_KNOWN_SHARE = 0.5
DEPTHS_MM = (0.05, 20)


@dataclass(frozen=True)
class Pair:
    """Half precision, so that thousands fit in memory. A height is NaN where it is unknown."""

    example: Example
    light: np.ndarray
    heights_mm: np.ndarray
    depth_mm: float


def read_pairs(
    dataset: Dataset, examples: Sequence[Example], progress: Progress
) -> tuple[list[Pair], list[str]]:
    """The pairs that can be used, and why each of the others cannot."""
    pairs, left_out = [], []
    for count, example in enumerate(examples, 1):
        roles = ("pair",) if "pair" in example.files else ("photo", "scan")
        files = [dataset.file(example, role) for role in roles]
        try:
            pairs.append(_pair(example, *_read(example, files)))
        except Refusal as refusal:
            left_out.append(f"{example.name} was left out. {refusal.message}")
        progress(count / len(examples))
    if not pairs:
        raise CannotAnalyse(
            "no_usable_pairs",
            "None of the specimens set aside for training, for validation or for testing can be "
            f"used. Mend or remove them, or add others. {' '.join(left_out[:3])}",
        )
    return pairs, left_out


def _read(example: Example, files: Sequence[InputFile]) -> tuple[np.ndarray, np.ndarray]:
    photo, heights_mm = _arrays(files[-1], with_photo=len(files) == 1)
    if photo is not None:
        return relative_light(photo), heights_mm
    given = {name: example.facts.get(name) for name in ("width_mm", "scale_bar_mm")}
    settings = parse_settings(PhotoSettings, {k: v for k, v in given.items() if v}, "A photo")
    return registered(relative_light(scaled_photo(files[0], settings).pixels), heights_mm)


def _arrays(file: InputFile, with_photo: bool) -> tuple[np.ndarray | None, np.ndarray]:
    arrays = _stored_arrays(file)
    try:
        heights_mm = arrays["heights_mm"].astype(np.float32)
        heights_mm[~np.isfinite(heights_mm) | ~arrays.get("matched", np.True_)] = np.nan
        spacing_mm = float(arrays["spacing_mm"])
        spacings_mm = spacing_mm, float(arrays.get("row_spacing_mm", spacing_mm))
        photo = arrays["photo"] if with_photo else None
    except (ValueError, LookupError, TypeError) as error:
        raise _damaged(file) from error
    is_grid = heights_mm.ndim == 2 and heights_mm.size > 0
    fits = photo is None or photo.shape in (heights_mm.shape, (*heights_mm.shape, 3))
    if not (is_grid and fits and (photo is None or photo.dtype == np.uint8)):
        raise _damaged(file)
    if not all(FINEST_MM <= each <= COARSEST_MM for each in spacings_mm):
        raise CannotAnalyse("too_coarse", f"Its heights must be within {COARSEST_MM:g} mm apart.")
    photo = None if photo is None else _gridded(photo, spacings_mm)
    return photo, _gridded_heights(heights_mm, spacings_mm)


def _stored_arrays(file: InputFile) -> dict[str, np.ndarray]:
    with open_zip(file, ZIP_LIMITS, _damaged(file)) as opened:
        contents = {each.filename: opened.read(each.filename) for each in opened.members}
    try:
        return {
            name.removesuffix(".npy"): np.lib.format.read_array(io.BytesIO(content))
            for name, content in contents.items()
        }
    # A header is a Python literal, and may promise an array of any size.
    except (ValueError, TypeError, SyntaxError, TokenError, OverflowError, MemoryError) as error:
        raise _damaged(file) from error


def _gridded(field: np.ndarray, spacings_mm: tuple[float, float]) -> np.ndarray:
    near = middle_of(field, math.ceil(LARGEST_PX * PITCH_MM / min(spacings_mm)))
    return middle_of(on_grid(near, *spacings_mm), LARGEST_PX)


def _gridded_heights(heights_mm: np.ndarray, spacings_mm: tuple[float, float]) -> np.ndarray:
    """A cell is known if most of it is."""
    known = _gridded(np.isfinite(heights_mm).astype(np.float32), spacings_mm)
    total_mm = _gridded(np.nan_to_num(heights_mm), spacings_mm)
    return np.where(known > 0.5, total_mm / np.maximum(known, 0.5), np.nan)


def _pair(example: Example, light: np.ndarray, heights_mm: np.ndarray) -> Pair:
    if min(light.shape) < PATCH_PX or np.isfinite(heights_mm).mean() < LEAST_KNOWN_SHARE:
        side_mm = PATCH_PX * PITCH_MM
        raise CannotAnalyse(
            "too_small", f"Its photo and heights must share at least {side_mm:g} mm each way."
        )
    heights_mm = heights_mm - np.nanmean(heights_mm)
    filled_mm = heights_mm.copy()
    fill_holes(filled_mm)
    depth_mm = peak_depth_mm(filled_mm)
    if not DEPTHS_MM[0] <= depth_mm <= DEPTHS_MM[1]:
        raise CannotAnalyse(
            "not_pavement", f"Its texture is {depth_mm:.2f} mm deep. Check the unit."
        )
    return Pair(example, light.astype(np.float16), heights_mm.astype(np.float16), depth_mm)


def _damaged(file: InputFile) -> CannotRead:
    return CannotRead("bad_dataset", f"{file.name} is damaged. Export the data set again.")
