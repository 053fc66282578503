"""Trains the U-Net that comes with RoadQA, on rendered trays alone.

python -m workers.coating.simulation.starter
"""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from workers.coating.learning.lessons import read_lesson
from workers.coating.learning.spec import LEARNER, STARTER
from workers.coating.simulation.datasets import simulated_dataset
from workers.coating.simulation.scene import gravel_scene, sheet_scene, training_scene
from workers.coating.surface.choice import design_of
from workers.coating.surface.design import DESIGN_NAME
from workers.contract import InputFile
from workers.learning.dataset import Dataset, Example
from workers.learning.model import Model, pack_model, read_model
from workers.learning.split import Split
from workers.learning.training import evaluate, train_model
from workers.refusals import Refusal

SEEDS, GRAVEL_SEEDS, SHEET_SEEDS = range(480), range(480, 620), range(620, 770)
VALIDATION, TEST = 16, 24
FIRST_EPOCHS, SECOND_EPOCHS = 10, 5
SETTINGS = {"segmenter": "unet", "from_starter": False, "batches": 300}
LIMITS = [
    "Its data and errors are simulated. Errors on real trays are unknown.",
    "It needs stone that is clearly paler than bitumen, on a plain background.",
    "From a single photo it gives coverage alone.",
]


def split_of(examples: list[Example]) -> Split:
    held = VALIDATION + TEST
    return Split(examples[held:], examples[:VALIDATION], examples[VALIDATION:held])


def train_stage(dataset: Dataset, split: Split, start: Model | None) -> Model:
    trained, work_folder = dataset.folder / "trained.rqmodel", dataset.folder / "work"
    settings = SETTINGS | {"epochs": SECOND_EPOCHS if start else FIRST_EPOCHS}
    trained.write_bytes(train_model(LEARNER, dataset, settings, work_folder, start, split=split)[1])
    return read_model(InputFile.at(trained), LEARNER.method)


def as_starter(model: Model, dataset: Dataset, split: Split) -> bytes:
    # What it makes of thickness in one rendered photo cannot be trusted in a real one.
    design = design_of(model).model_copy(update={"is_own": False, "thickness_in_photos": False})
    model = replace(model, files=model.files | {DESIGN_NAME: design.model_dump_json().encode()})
    facts: dict[str, object] = {"limits": LIMITS, "started_from": ""}
    facts |= {"evaluation": evaluate(LEARNER, model, dataset, split.test)}
    return pack_model(model.card.model_copy(update=facts), model.files)


def _is_accepted(dataset: Dataset, example: Example) -> bool:
    """The wildest scenes are refused, as such photos would be."""
    try:
        read_lesson(dataset, example)
    except Refusal:
        return False
    return True


def main() -> None:
    """In two stages. The second adds the further sheets."""
    first = [*map(training_scene, SEEDS), *map(gravel_scene, GRAVEL_SEEDS)]
    model, examples = None, []
    with TemporaryDirectory() as folder:
        for scenes in (first, list(map(sheet_scene, SHEET_SEEDS))):
            dataset = simulated_dataset(Path(folder), scenes, for_starter=True)
            examples += [each for each in dataset.manifest.examples if _is_accepted(dataset, each)]
            model = train_stage(dataset, split_of(examples), model)
            packed = as_starter(model, dataset, split_of(examples))
    STARTER.write_bytes(packed)


if __name__ == "__main__":
    main()
