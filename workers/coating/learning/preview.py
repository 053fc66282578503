"""What a few strokes would teach, shown on their own tray. Nothing is kept or evaluated."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from workers.coating.figures import Classes
from workers.coating.film import BARE, THICK, THIN
from workers.coating.finding.masks import Mask
from workers.coating.learning.lessons import Lesson, lesson_of
from workers.coating.learning.trees import Growth, Pixels, grow, sample
from workers.coating.surface import Surface
from workers.coating.surface.choice import choose_segmenter
from workers.coating.surface.cues import View, view_of
from workers.coating.surface.design import Design
from workers.coating.surface.features import compact_features
from workers.coating.surface.segmenting import surface_of
from workers.coating.tray import Tray
from workers.learning.model import Model

# On a busy machine, threads that wait for each other cost more than they save on so few pixels.
GROWTH = Growth(depth=6, trees=14, learning_rate=0.5, threads=1)
MOST_PIXELS = 12_000
# The automatic result teaches whatever the strokes leave open, with this share of their weight.
AUTOMATIC_WEIGHT = 0.3
# The cues of colour and of glints, and the distance in them that is about a sixth in brightness.
LOOKS, ALIKE = [0, 1, 2, 7], 0.14


def preview(
    tray: Tray,
    strokes: NDArray[np.integer],
    bare_reference: Tray | None = None,
    model: Model | None = None,
) -> Surface:
    """`strokes` has the photo's shape at any size, with 0 where nothing is painted."""
    lesson = lesson_of(view_of(tray, bare_reference), strokes)
    automatic = surface_of(lesson.view, choose_segmenter("auto", model))
    if not lesson.labels_for("compact").any():
        return automatic
    pixels = _pixels(lesson, automatic)
    classes = {BARE, THICK, *np.unique(pixels.labels).tolist()}
    design = Design.model_validate(
        {
            "segmenter": "xgboost",
            "is_own": True,
            "classes": sorted(classes),
            "thickness_in_photos": True,
        }
    )
    surface = surface_of(lesson.view, grow(design, GROWTH, [pixels.matrix(design)])[0])
    np.copyto(surface.classes, lesson.labels, where=lesson.labels > 0)
    if automatic.shows_thickness or THIN in classes:
        return surface
    return replace(surface, shows_thickness=False, why_not=automatic.why_not)


def _pixels(lesson: Lesson, automatic: Surface) -> Pixels:
    rng, painted = np.random.default_rng(0), lesson.labels_for("compact")
    guessed = Lesson(lesson.view, automatic.classes).labels_for("compact") * (painted == 0)
    own, others = (sample(labels, MOST_PIXELS, rng) for labels in (painted, guessed))
    others[others] = ~_is_overruled(lesson.view, own, painted, others, guessed)
    chosen = own | others
    weights = np.where(own[chosen], MOST_PIXELS * (1 / own.sum()), AUTOMATIC_WEIGHT)
    return Pixels(compact_features(lesson.view, chosen), (painted + guessed)[chosen], weights)


def _is_overruled(view: View, own: Mask, painted: Classes, others: Mask, guessed: Classes) -> Mask:
    """Of the other pixels, those that look like a stroke of another class."""
    looks = view.cues[LOOKS]
    distance, nearest = KDTree(looks[:, own].T).query(
        looks[:, others].T, distance_upper_bound=ALIKE
    )
    return (distance < ALIKE) & (painted[own].take(nearest, mode="clip") != guessed[others])
