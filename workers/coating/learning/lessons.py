"""A data set's examples as trays with labels. They are read one at a time, since each is large."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from workers.coating.figures import Classes
from workers.coating.film import THICK, THIN
from workers.coating.learning import spec
from workers.coating.scales import GRADES
from workers.coating.spec import CoatingSettings
from workers.coating.surface.cues import View, view_of
from workers.coating.surface.design import Design
from workers.coating.tray import read_bare_reference, read_tray
from workers.contract import InputFile, Progress, parse_settings
from workers.formats.photos import DAMAGE, MOST_PIXELS
from workers.learning.dataset import Dataset, Example
from workers.refusals import CannotAnalyse, CannotRead

# Rounding a photo's sides to another size moves their ratio by less than this.
SHAPE_TOLERANCE = 0.02


@dataclass(frozen=True)
class Lesson:
    view: View
    # At the tray's size. 0 is unlabelled, as is all that lies off the stones.
    labels: Classes

    def labels_for(self, form: str) -> Classes:
        return self.view.closeup_for(form).gather(self.labels, is_labels=True)


@dataclass
class Syllabus:
    """The classes that were labelled in single photos (False) and under several lights (True)."""

    classes: dict[bool, set[int]] = field(default_factory=dict)

    def noting(self, lessons: Iterator[Lesson]) -> Iterator[Lesson]:
        for lesson in lessons:
            if painted := set(np.flatnonzero(np.bincount(lesson.labels.ravel())).tolist()) - {0}:
                self.classes.setdefault(lesson.view.has_lights, set()).update(painted)
                yield lesson

    def design(self, segmenter: str, form: str) -> Design:
        classes = sorted(set().union(*self.classes.values()))
        if len(classes) < 2:
            raise CannotAnalyse(
                "too_few_classes",
                "The trays that are left to learn from, once some are set aside for testing, have "
                "fewer than two classes painted on their stones. Paint both bare stone and film "
                "on every tray.",
            )
        in_photos, in_lights = (self.classes.get(kind, set()) for kind in (False, True))
        facts = {"segmenter": segmenter, "form": form, "is_own": True, "classes": classes}
        facts |= {"knows_photos": bool(in_photos), "knows_lights": bool(in_lights)}
        facts["thickness_in_photos"] = {THIN, THICK} <= in_photos
        facts["thickness_in_lights"] = {THIN, THICK} <= in_lights
        return Design.model_validate(facts)


def read_lessons(
    dataset: Dataset, examples: Sequence[Example], progress: Progress
) -> Iterator[Lesson]:
    for number, example in enumerate(examples):
        progress(number / len(examples))
        yield read_lesson(dataset, example)


def read_lesson(dataset: Dataset, example: Example) -> Lesson:
    files = {role: _file(dataset, example, role) for role in example.files}
    maps = {role: files.pop(role, None) for role in (spec.LABELS_ROLE, spec.STONES_ROLE)}
    if not files.keys() - {spec.BARE_ROLE, spec.MASK_ROLE}:
        raise CannotRead("bad_dataset", f"{example.name} has no photo. Export the data set again.")
    given = {"layout": example.facts.get("layout", "auto")}
    for setting, role in (("bare_photo", spec.BARE_ROLE), ("mask", spec.MASK_ROLE)):
        given |= {setting: files[role].name} if role in files else {}
    settings, photos = parse_settings(CoatingSettings, given, example.name), list(files.values())
    view = view_of(read_tray(photos, settings), read_bare_reference(photos, settings))
    painted = maps[spec.LABELS_ROLE]
    return lesson_of(view, _read_map(painted) if painted else np.zeros_like(view.tray.stone_ids))


def lesson_of(view: View, strokes: NDArray[np.integer]) -> Lesson:
    if strokes.max() > THICK:
        raise CannotRead(
            "bad_labels",
            f"Labels run from 1 (bare) to 4 (thick), with 0 for none, and one is {strokes.max()}.",
        )
    on_stone = view.tray.stone_ids > 0
    return Lesson(view, _fitted(strokes.astype(np.uint8), on_stone.shape) * on_stone)


def read_grades(
    dataset: Dataset, example: Example, shape: tuple[int, ...]
) -> tuple[NDArray[np.uint16], dict[int, float]]:
    """The stones as they were when they were graded, and the grade of each."""
    grades = {}
    for fact, grade in example.facts.items():
        kind, _, stone = fact.partition(" ")
        if kind == spec.GRADE_FACT and stone.isdecimal():
            if grade not in GRADES:
                message = f"{example.name} has {fact} as {grade}. Grades are 2 to 5, in halves."
                raise CannotRead("bad_dataset", message)
            grades[int(stone)] = float(grade)
    if not grades:
        return np.zeros(shape, np.uint16), {}
    stones = _read_map(_file(dataset, example, spec.STONES_ROLE))
    return _fitted(stones.astype(np.uint16), shape), grades


def _file(dataset: Dataset, example: Example, role: str) -> InputFile:
    return InputFile(dataset.file(example, role).path, f"{example.name} ({role})")


def _read_map(file: InputFile) -> NDArray[np.integer]:
    try:
        with Image.open(file.path, formats=["PNG"]) as image:
            if len(image.getbands()) == 1 and image.width * image.height <= MOST_PIXELS:
                return np.asarray(image, np.uint16)
    except (*DAMAGE, Image.DecompressionBombError):
        pass
    raise CannotRead(
        "bad_labels", f"{file.name} is not a grey or palette PNG. Export the data set again."
    )


def _fitted(image: NDArray, shape: tuple[int, ...]) -> NDArray:
    rows, columns = shape
    if abs(image.shape[0] * columns / (image.shape[1] * rows) - 1) > SHAPE_TOLERANCE:
        raise CannotRead(
            "bad_labels",
            f"Labels of {image.shape[1]} × {image.shape[0]} pixels do not have the shape of their "
            f"photo, {columns} × {rows}. Paint them on the upright, uncropped photo.",
        )
    return cv2.resize(image, (columns, rows), interpolation=cv2.INTER_NEAREST_EXACT)
