"""From a tray to its map of films, with what the images can and cannot show."""

from dataclasses import dataclass, field, replace

import numpy as np

from workers.coating.figures import Classes
from workers.coating.film import BARE, THICK
from workers.coating.lighting import fuse
from workers.coating.spec import CoatingSettings
from workers.coating.surface.choice import choose_segmenter
from workers.coating.surface.closeup import PAPER_MEDIAN_PX
from workers.coating.surface.cues import View, view_of
from workers.coating.surface.design import Design, Segmenter
from workers.coating.tray import Tray
from workers.contract import Notice
from workers.learning.model import Model
from workers.refusals import CannotAnalyse

FEWEST_LIGHTS, LEAST_STONE_PX = 3, 60
# The cut between bare and coated is moved until no more of the bare reference reads as coated.
REFERENCE_COATED_PCT = 5
# Beside the sheet. Bitumen with its sheen is 0.01 to 0.04.
DARK_STONE, BITUMEN_DARK_STONE = 0.1, 0.06
NEXT_TO_NOTHING = 0.02


@dataclass(frozen=True)
class Surface:
    """Without `shows_thickness`, all that is coated has the class THICK, and `why_not` says why."""

    classes: Classes
    shows_thickness: bool
    why_not: str = ""
    warnings: list[Notice] = field(default_factory=list)


def segment(
    tray: Tray,
    bare_reference: Tray | None = None,
    settings: CoatingSettings | None = None,
    model: Model | None = None,
) -> Surface:
    segmenter = choose_segmenter(settings.segmenter if settings else "auto", model)
    return surface_of(view_of(tray, bare_reference), segmenter)


def surface_of(view: View, segmenter: Segmenter) -> Surface:
    design = segmenter.design
    if not (known := as_known(view, design)):
        raise _needs_lights(design)
    view = known
    judgement = segmenter.judge(view)
    classes = judgement.classes(_least_bareness(view, segmenter))
    bare_share = float(np.mean(classes[judgement.closeup.inside] == BARE))
    warnings = [] if design.is_own else _dark_stone_notices(view, bare_share)
    why_not = _why_no_thickness(view, design)
    if why_not:
        classes[classes > BARE] = THICK
    median_px = PAPER_MEDIAN_PX if design.form == "paper" else None
    return Surface(judgement.closeup.spread(classes, median_px), not why_not, why_not, warnings)


def as_known(view: View, design: Design) -> View | None:
    """Several lights can pass for one photo, but not the reverse."""
    if design.knows(view):
        return view
    if view.has_lights:
        return replace(view, tray=replace(view.tray, fused=fuse([view.tray.fused.upper])))
    return None


def _needs_lights(design: Design) -> CannotAnalyse:
    other = "thresholds" if design.segmenter == "unet" else "unet"
    return CannotAnalyse(
        "model_needs_lights",
        "This model has learnt only from trays under several lights, and this is one photo. Send "
        f"one photo per light, or set the segmenter to {other}, which needs no training.",
        {"segmenter": other},
    )


def _least_bareness(view: View, segmenter: Segmenter) -> float:
    """A laboratory's own model already knows its aggregates."""
    if view.reference is None or segmenter.design.is_own:
        return 0
    judged = segmenter.judge(view.reference)
    on_stone = judged.bareness[judged.closeup.inside]
    return min(0, float(np.percentile(on_stone, REFERENCE_COATED_PCT)))


def _why_no_thickness(view: View, design: Design) -> str:
    lights, stone_px = view.tray.fused.frame_count, view.closeup.tray_stone_px
    if design.is_own:
        if design.tells_thickness(view):
            return ""
        return "The model has not learnt thin film from thick in such photos. Paint both and train."
    if lights < FEWEST_LIGHTS:
        return (
            "Thin and thick film are both black, and differ in how their relief catches a moving "
            f"light. That takes at least {FEWEST_LIGHTS} photos from a fixed camera, each under "
            f"another light, and there {'is one' if lights == 1 else 'are two'}."
        )
    if view.tray.is_loose:
        return "In loose mix, small stones cannot be told from the relief under a thin film."
    if stone_px < LEAST_STONE_PX:
        return (
            f"The stones are about {stone_px:.0f} pixels wide, and their relief shows only from "
            f"{LEAST_STONE_PX}. Move the camera closer, or photograph fewer at a time."
        )
    return ""


def _dark_stone_notices(view: View, bare_share: float) -> list[Notice]:
    """Glare can make a tray of dark stone seem pale, but then next to nothing reads as bare."""
    if view.reference is None and (view.paleness < DARK_STONE or bare_share < NEXT_TO_NOTHING):
        message = (
            "Next to no stone is clearly paler than bitumen. Either all are well coated, or the "
            "aggregate is dark and cannot be told from bitumen, so that coverage reads too high. "
            "A photo of the bare aggregate settles which."
        )
        return [Notice("dark_aggregate_possible", message)]
    if view.paleness >= DARK_STONE:
        return []
    if view.paleness < BITUMEN_DARK_STONE:
        raise CannotAnalyse(
            "dark_aggregate",
            "The bare aggregate is so dark that it cannot be told from bitumen in these photos. "
            "Record the operators' own estimates instead. If the bare stones were wet, dry all "
            "the stones and photograph them again.",
        )
    message = "The aggregate is dark, and cannot always be told from bitumen. Check the overlay."
    return [Notice("dark_aggregate", message)]
