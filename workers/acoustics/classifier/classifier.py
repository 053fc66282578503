"""A trained classifier, and how it is kept in a model file."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.numpy import load, save

from workers.acoustics.classifier.baseline import Baseline
from workers.acoustics.classifier.familiarity import Familiarity
from workers.acoustics.classifier.features import PRINT_SIZE
from workers.acoustics.classifier.morlet import Floats
from workers.acoustics.classifier.network import NETWORKS, Network
from workers.acoustics.classifier.vocabulary import VOCABULARY_NAME, Vocabulary
from workers.learning.model import Model
from workers.learning.weights import load_weights, unfit_model, weight_files

MEMORY_NAME = "memory.safetensors"


@dataclass(frozen=True)
class Classifier:
    vocabulary: Vocabulary
    network: Network
    familiarity: Familiarity
    baseline: Baseline

    @torch.inference_mode()
    def probabilities(self, inputs: np.ndarray) -> Floats:
        """(windows, classes) for what the network takes."""
        scores = self.network(torch.from_numpy(inputs))
        return scores.softmax(dim=1).transpose(1, 2).flatten(0, 1).numpy()

    def files(self) -> dict[str, bytes]:
        arrays = {
            f"{part}.{name}": np.ascontiguousarray(array)
            for part in ("familiarity", "baseline")
            for name, array in vars(getattr(self, part)).items()
        }
        vocabulary = self.vocabulary.model_dump_json().encode()
        return weight_files(self.network) | {VOCABULARY_NAME: vocabulary, MEMORY_NAME: save(arrays)}


@lru_cache(maxsize=3)
def classifier_of(model: Model) -> Classifier:
    vocabulary = model.parsed(VOCABULARY_NAME, Vocabulary)
    try:
        arrays = load(model.files[MEMORY_NAME])
        familiarity = Familiarity(**_part(arrays, "familiarity."))
        baseline = Baseline(**_part(arrays, "baseline."))
        network = NETWORKS[model.card.settings["network"]](len(vocabulary.kinds))
    except (KeyError, TypeError, SafetensorError) as error:
        raise unfit_model() from error
    if not _fits(familiarity, baseline, len(vocabulary.kinds)):
        raise unfit_model()
    load_weights(network, model)
    return Classifier(vocabulary, network.eval(), familiarity, baseline)


def _part(arrays: dict[str, np.ndarray], prefix: str) -> dict[str, np.ndarray]:
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}


def _fits(familiarity: Familiarity, baseline: Baseline, count: int) -> bool:
    return (
        familiarity.whitenings.shape == (count, PRINT_SIZE, PRINT_SIZE)
        and familiarity.points.shape == (familiarity.classes.size, PRINT_SIZE)
        and baseline.clues.shape == (baseline.classes.size, 3)
        and all(np.isfinite(array).all() for array in vars(familiarity).values())
        and all(
            classes.dtype == np.int64
            and classes.ndim == 1
            and np.array_equal(np.unique(classes), np.arange(count))
            for classes in (familiarity.classes, baseline.classes)
        )
    )
