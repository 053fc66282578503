"""Which of a test's files are lights, which is the mask and which the bare aggregate."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import PurePath

import cv2
import numpy as np

from workers.coating.finding.masks import Mask
from workers.coating.lighting import Pixels
from workers.coating.spec import MOST_LIGHTS, CoatingSettings
from workers.contract import InputFile, Progress, ignore_progress
from workers.formats.photos import read_facts, read_photo
from workers.refusals import CannotAnalyse, Refusal

WORKING_PX = 1600
LEAST_PX = 160
# Each may hold a whole photo, so they are few.
DECODERS = 2
NAMED_AS_MASK = re.compile(r"(?<![a-z])mask(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class Roles:
    lights: list[InputFile]
    mask: InputFile | None
    bare: InputFile | None


def roles_of(files: Sequence[InputFile], settings: CoatingSettings) -> Roles:
    lights = list(files)
    bare = _taken(lights, settings.bare_photo, "the photo of the bare aggregate")
    mask = _taken(lights, settings.mask or _evident_mask(lights), "the mask")
    if not lights:
        raise Refusal("no_tray_photo", "None of the files is a photo of the tested stones. Add it.")
    if len(lights) > MOST_LIGHTS:
        raise CannotAnalyse(
            "too_many_photos",
            f"A tray takes one photo per light, {MOST_LIGHTS} at most, and got {len(lights)}. "
            "Send different trays one at a time.",
        )
    return Roles(lights, mask, bare)


def read_frames(files: Sequence[InputFile], progress: Progress = ignore_progress) -> list[Pixels]:
    _refuse_sizes(files)
    frames = []
    with ThreadPoolExecutor(DECODERS) as decoders:
        for frame in decoders.map(lambda file: read_photo(file, WORKING_PX), files):
            frames.append(frame)
            progress(len(frames) / len(files))
    return frames


def read_mask(file: InputFile, shape: tuple[int, ...]) -> Mask:
    """It may be of another size than the photos, but not of another shape."""
    levels = read_photo(file, WORKING_PX, grey=True)
    if not np.isclose(levels.shape[0] / levels.shape[1], shape[0] / shape[1], rtol=0.01):
        raise CannotAnalyse(
            "mask_differs",
            f"The mask {file.name} is not of the photo's shape. Draw it on the photo.",
        )
    mask = cv2.resize(levels, (shape[1], shape[0])) > levels.max() / 2
    if not (mask.any() and _is_two_toned(levels)):
        raise CannotAnalyse(
            "not_a_mask",
            f"{file.name} is no mask. Make it white on the stones and black elsewhere.",
        )
    return mask


def _taken(files: list[InputFile], name: str | None, role: str) -> InputFile | None:
    """Takes the named file out of the list. The name may be the path that it was given by."""
    if not name:
        return None
    wanted = {name.casefold(), PurePath(name).name.casefold()}
    named = [file for file in files if str(file.path) == name]
    named = named or [file for file in files if file.name.casefold() in wanted]
    if not named:
        raise Refusal(
            "bad_setting",
            f"{name} is named as {role} but is not among the files. Send it with them.",
        )
    if len(set(named)) > 1:
        raise Refusal("bad_setting", f"Several files are called {name}. Rename {role}.")
    files.remove(named[0])
    return named[0]


def _evident_mask(files: list[InputFile]) -> str | None:
    named = [file for file in files if NAMED_AS_MASK.search(file.name)]
    if len(files) > 1 and len(named) == 1 and _is_two_toned(read_photo(named[0], 400, grey=True)):
        return named[0].name
    return None


def _is_two_toned(levels: Pixels) -> bool:
    top = int(levels.max())
    return bool(np.mean((levels > 0.1 * top) & (levels < 0.9 * top)) < 0.1)


def _refuse_sizes(files: Sequence[InputFile]) -> None:
    sizes = [(facts.width_px, facts.height_px) for facts in map(read_facts, files)]
    usual = max(sizes, key=sizes.count)
    for file, size in zip(files, sizes, strict=True):
        if size != usual:
            raise CannotAnalyse(
                "frames_differ_in_size",
                f"{file.name} is {size[0]} × {size[1]} pixels but {files[sizes.index(usual)].name} "
                f"is {usual[0]} × {usual[1]}. Photos of one tray under different lights must be of "
                "one size: take them with a fixed camera, and do not crop or turn them.",
            )
    if min(usual) < max(LEAST_PX, LEAST_PX * max(usual) / WORKING_PX):
        raise CannotAnalyse(
            "photo_too_small",
            f"{files[0].name} is only {usual[0]} × {usual[1]} pixels, too small to show a film. "
            "Send the photo as the camera saved it.",
        )
