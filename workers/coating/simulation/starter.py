"""Trains the U-Net that comes with RoadQA, on rendered trays alone.

python -m workers.coating.simulation.starter
"""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from workers.coating.learning.lessons import read_lesson
from workers.coating.learning.spec import LEARNER, STARTER
from workers.coating.simulation.datasets import simulated_dataset
from workers.coating.simulation.scene import gravel_scene, training_scene
from workers.coating.surface.choice import design_of
from workers.coating.surface.design import DESIGN_NAME
from workers.contract import InputFile
from workers.learning.dataset import Dataset, Example
from workers.learning.model import pack_model, read_model
from workers.learning.split import Split
from workers.learning.training import evaluate, train_model
from workers.refusals import Refusal

SEEDS, GRAVEL_SEEDS = range(480), range(480, 620)
VALIDATION, TEST = 16, 24
SETTINGS = {"segmenter": "unet", "from_starter": False, "epochs": 10, "batches": 300}
LIMITS = [
    "Its data and errors are simulated. Errors on real trays are unknown.",
    "It needs stone that is clearly paler than bitumen, on a plain background.",
    "From a single photo it gives coverage alone.",
]


def split_of(examples: list[Example]) -> Split:
    held = VALIDATION + TEST
    return Split(examples[held:], examples[:VALIDATION], examples[VALIDATION:held])


def train_starter(dataset: Dataset, split: Split) -> bytes:
    trained = dataset.folder / "trained.rqmodel"
    work_folder = dataset.folder / "work"
    trained.write_bytes(train_model(LEARNER, dataset, SETTINGS, work_folder, split=split)[1])
    model = read_model(InputFile.at(trained), LEARNER.method)
    # What it makes of thickness in one rendered photo cannot be trusted in a real one.
    design = design_of(model).model_copy(update={"is_own": False, "thickness_in_photos": False})
    model = replace(model, files=model.files | {DESIGN_NAME: design.model_dump_json().encode()})
    facts = {"limits": LIMITS, "evaluation": evaluate(LEARNER, model, dataset, split.test)}
    return pack_model(model.card.model_copy(update=facts), model.files)


def _is_accepted(dataset: Dataset, example: Example) -> bool:
    """The wildest scenes are refused, as such photos would be."""
    try:
        read_lesson(dataset, example)
    except Refusal:
        return False
    return True


def main() -> None:
    with TemporaryDirectory() as folder:
        scenes = [*map(training_scene, SEEDS), *map(gravel_scene, GRAVEL_SEEDS)]
        dataset = simulated_dataset(Path(folder), scenes, for_starter=True)
        examples = [each for each in dataset.manifest.examples if _is_accepted(dataset, each)]
        STARTER.write_bytes(train_starter(dataset, split_of(examples)))


if __name__ == "__main__":
    main()
