"""One photo, judged and put on the networks' grid, with its scale from the frame or its width."""

from dataclasses import dataclass

from workers.contract import InputFile, Notice
from workers.formats.photos import Pixels, read_photo
from workers.refusals import CannotAnalyse, NeedsAnswer
from workers.texture.frame.blur import MOST_BLUR_MM, is_blurred, sharpness
from workers.texture.frame.layout import SCALE_BAR_MM
from workers.texture.frame.markers import Markers, find_markers
from workers.texture.frame.window import window_of
from workers.texture.photo.grid import PATCH_PX, PITCH_MM, middle_of, on_grid
from workers.texture.photo.pavement import look_of
from workers.texture.photo.spec import PhotoSettings

LONGEST_PX = 2400
# Further out, the lens looks along the pavement and no longer down on it.
LARGEST_PX = 640
COARSEST_MM_PER_PX = 1.0
SHORTEST_MM, NARROWEST_MM = 95, PATCH_PX * PITCH_MM
# The window is judged finer than the network sees it, as a photo without the frame is.
JUDGED_MM_PER_PX = 0.25
# Blur this heavy hides the markers, and the bare sheet would then count against the pavement.
SMEARED, PLAIN_SPREAD = 1.3, 10


@dataclass(frozen=True)
class ScaledPhoto:
    pixels: Pixels
    note: str
    notices: list[Notice]
    is_framed: bool = False


def scaled_photo(file: InputFile, settings: PhotoSettings) -> ScaledPhoto:
    image = read_photo(file, LONGEST_PX)
    if markers := find_markers(image):
        return _framed(file, image, markers, settings)
    if image[::16, ::16].std() > PLAIN_SPREAD and sharpness(image) < SMEARED:
        raise _blurred(file)
    _judge(file, image, is_blurred(image))
    if settings.width_mm is None:
        raise NeedsAnswer(
            "no_scale",
            f"{file.name} does not show the photo frame, so its scale is unknown. Give the width "
            "of pavement that it shows from left to right (width_mm), or take it again with the "
            "frame's black squares in view.",
            "width_mm",
        )
    return _by_width(file, image, settings.width_mm)


def _framed(
    file: InputFile, image: Pixels, markers: Markers, settings: PhotoSettings
) -> ScaledPhoto:
    window = window_of(image, markers, JUDGED_MM_PER_PX, settings.scale_bar_mm / SCALE_BAR_MM)
    _refuse_coarse(file, window.photo_mm_per_px)
    if window.blur_mm > MOST_BLUR_MM:
        raise _blurred(file)
    if not window.whole:
        raise CannotAnalyse(
            "window_cut_off",
            f"{file.name} shows only part of the frame's window. Hold the phone higher, with every "
            "black square in the picture, and take it again.",
        )
    _judge(file, window.pixels, is_soft=False)
    notices = _coarse_notices(window.photo_mm_per_px)
    if settings.width_mm is not None:
        message = "The frame is in view, so it gave the scale and the width was not used."
        notices.append(Notice("width_ignored", message))
    pixels = on_grid(window.pixels, JUDGED_MM_PER_PX)
    return ScaledPhoto(pixels, "scaled by the frame", notices, is_framed=True)


def _by_width(file: InputFile, image: Pixels, width_mm: float) -> ScaledPhoto:
    mm_per_px = width_mm / image.shape[1]
    height_mm = mm_per_px * image.shape[0]
    _refuse_coarse(file, mm_per_px)
    if max(width_mm, height_mm) < SHORTEST_MM or min(width_mm, height_mm) < NARROWEST_MM:
        raise CannotAnalyse(
            "too_small",
            f"{file.name} shows only {width_mm:.0f} × {height_mm:.0f} mm of pavement, and texture "
            f"depth needs {SHORTEST_MM} × {NARROWEST_MM:.0f} mm. Check that the width is in mm, or "
            "hold the phone higher.",
        )
    pixels = middle_of(on_grid(image, mm_per_px), LARGEST_PX)
    return ScaledPhoto(pixels, f"taken as {width_mm:g} mm wide", _coarse_notices(mm_per_px))


def _judge(file: InputFile, image: Pixels, is_soft: bool) -> None:
    look = look_of(image)
    if sign := look.foreign_sign():
        raise _not_pavement(file, sign)
    if is_soft:
        raise _blurred(file)
    if look.has_large_shapes():
        raise _not_pavement(file, "it shows large shapes or hard shadows")


def _refuse_coarse(file: InputFile, mm_per_px: float) -> None:
    if mm_per_px > COARSEST_MM_PER_PX:
        raise CannotAnalyse(
            "too_coarse",
            f"Each pixel of {file.name} covers {mm_per_px:.2f} mm, and the limit is "
            f"{COARSEST_MM_PER_PX:g} mm. Hold the phone 25 to 30 cm up, and send the original.",
        )


def _coarse_notices(mm_per_px: float) -> list[Notice]:
    if mm_per_px <= PITCH_MM:
        return []
    message = (
        f"Each pixel covers {mm_per_px:.2f} mm, so fine texture is lost. Next time, hold the phone "
        "closer, and send the original photo."
    )
    return [Notice("coarse_photo", message)]


def _blurred(file: InputFile) -> CannotAnalyse:
    return CannotAnalyse(
        "blurred",
        f"{file.name} is blurred, or shows no pavement texture. Tap the pavement on the screen to "
        "focus, hold the phone still and 25 to 30 cm up, and take it again.",
    )


def _not_pavement(file: InputFile, cause: str) -> CannotAnalyse:
    return CannotAnalyse(
        "not_pavement",
        f"{file.name} does not look like pavement: {cause}. Photograph dry, bare pavement from "
        "straight above, in focus and evenly lit, so that it fills the picture or the "
        "frame's window.",
    )
