"""The `photo` method: one photo in, indicative texture values out."""

from collections.abc import Sequence
from functools import partial

from workers.contract import Basis, InputFile, Outcome, Progress, only_file, stage
from workers.formats.photos import jpeg_of
from workers.learning.model import Model
from workers.learning.training import load_model
from workers.refusals import CannotAnalyse
from workers.texture.photo.grid import PITCH_MM, relative_light, whole_segments
from workers.texture.photo.networks.texture import network_of
from workers.texture.photo.prediction import predict_heights_mm
from workers.texture.photo.scaling import scaled_photo
from workers.texture.photo.spec import LEARNER, PhotoSettings
from workers.texture.surface.analysis import analyse_surface
from workers.texture.surface.height_map import HeightMap


def analyse(
    files: Sequence[InputFile], settings: PhotoSettings, progress: Progress, model: Model | None
) -> Outcome:
    file = only_file(files)
    photo = scaled_photo(file, settings)
    progress(0.3)
    light = relative_light(photo.pixels)
    network = network_of(model or load_model(LEARNER))
    heights_mm = predict_heights_mm(network, light, stage(progress, 0.3, 0.85))
    pixels = photo.pixels
    if not photo.is_framed:
        pixels, heights_mm = whole_segments(pixels), whole_segments(heights_mm)
    surface = HeightMap(heights_mm, PITCH_MM, PITCH_MM)
    outcome = _texture(file, surface, settings, stage(progress, 0.85, 1))
    outcome.basis = Basis.INDICATIVE
    outcome.warnings = [*photo.notices, *outcome.warnings]
    area = f"{PITCH_MM * pixels.shape[1]:.0f} × {PITCH_MM * pixels.shape[0]:.0f} mm"
    outcome.notes["mpd_mm"] += f"; heights estimated over {area} of one photo, {photo.note}"
    outcome.artefacts["orthophoto.jpg"] = partial(jpeg_of, pixels)
    return outcome


def _texture(
    file: InputFile, surface: HeightMap, settings: PhotoSettings, progress: Progress
) -> Outcome:
    """The analysis words its refusals for a scanner."""
    try:
        outcome = analyse_surface(surface, settings, progress)
    except CannotAnalyse as refusal:
        if refusal.suggestion:
            raise
        raise CannotAnalyse(
            "implausible_heights",
            f"The model finds no plausible texture in {file.name}. Check the photo's scale, or "
            "take a photoset, which needs no model.",
        ) from refusal
    outcome.notes.setdefault("mpd_mm", "No MPD")
    return outcome
