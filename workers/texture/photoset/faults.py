"""Why a photo is left out of its set, and what to do when too few are left."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from workers.contract import InputFile, Notice
from workers.refusals import CannotAnalyse
from workers.texture.photoset.spec import FEWEST_PHOTOS


@dataclass(frozen=True)
class Fault:
    """`cause` follows a file's name."""

    code: str
    cause: str
    remedy: str


@dataclass(frozen=True)
class LeftOut:
    file: InputFile
    fault: Fault

    def __str__(self) -> str:
        return f"{self.file.name} {self.fault.cause}"

    def notice(self) -> Notice:
        return Notice("photo_left_out", f"{self}, so it was left out.")


DAMAGED = Fault("damaged_photo", "is damaged", "Copy the photos from the phone again.")
NO_FRAME = Fault(
    "no_frame",
    "does not show the frame",
    "Print the photo frame, lay it on the pavement, and keep its black squares in every photo.",
)
BLURRED = Fault(
    "blurred",
    "is blurred",
    "Tap the window to focus, hold the phone still and 25 to 30 cm up, and take the photos again.",
)
CUT_OFF = Fault(
    "window_cut_off",
    "shows only part of the window",
    "Hold the phone higher, with every black square in the picture, and take the photos again.",
)
TOO_COARSE = Fault(
    "too_coarse",
    "shows the window too small",
    "Hold the phone 25 to 30 cm up, and send the original photos, of 2 megapixels or more.",
)
NO_PAVEMENT = Fault(
    "not_pavement",
    "shows no pavement in the window",
    "Cut the window out, lay the frame on dry, bare pavement in good light, and take the photos "
    "again.",
)
REPEATED = Fault(
    "one_viewpoint",
    "was taken from the same place as another",
    "Move the phone about 8 cm between photos: above the window, then left, right, front and back.",
)
MISFIT = Fault(
    "frame_moved",
    "shows the frame bent or zoomed differently from the rest",
    "Tape the sheet down so that it cannot flap, and take every photo with one lens and no zoom.",
)
DISAGREES = Fault(
    "poor_match",
    "does not match the rest",
    "Keep the sheet still and the window clear, shade it from glare, and take the photos again.",
)


def too_few_left(left_out: Sequence[LeftOut], usable: int) -> CannotAnalyse:
    """The commonest fault names the refusal and gives its remedy."""
    fault = Counter(photo.fault for photo in left_out).most_common(1)[0][0]
    return CannotAnalyse(
        fault.code,
        f"{'; '.join(map(str, left_out))}. That leaves {usable or 'none'} of the {FEWEST_PHOTOS} "
        f"photos needed. {fault.remedy}",
    )
