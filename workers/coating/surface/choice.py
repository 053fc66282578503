"""Which segmenter a test gets. torch and XGBoost are imported only for their own models."""

from functools import lru_cache

from workers.coating.learning.spec import LEARNER
from workers.coating.surface.design import DESIGN_NAME, Design, Segmenter
from workers.coating.surface.thresholds import Thresholds
from workers.learning.model import Model
from workers.learning.training import load_model
from workers.refusals import CannotAnalyse


def choose_segmenter(wanted: str, model: Model | None) -> Segmenter:
    """A model is used unless the settings ask for a segmenter of another kind."""
    if model and wanted in ("auto", design_of(model).segmenter):
        return segmenter_of(model)
    if wanted == "xgboost":
        raise CannotAnalyse(
            "no_model",
            "XGBoost has to learn from your own trays first. Paint a few and train it, or leave "
            "the segmenter on auto.",
            {"segmenter": "auto"},
        )
    if wanted == "thresholds":
        return Thresholds(Design(segmenter="thresholds"))
    return segmenter_of(load_model(LEARNER))


def design_of(model: Model) -> Design:
    return model.parsed(DESIGN_NAME, Design)


@lru_cache(maxsize=3)
def segmenter_of(model: Model) -> Segmenter:
    design = design_of(model)
    if design.segmenter == "xgboost":
        from workers.coating.surface.boosting import Boosted

        return Boosted.load(design, model)
    if design.segmenter == "unet":
        from workers.coating.surface.unet import Networked

        return Networked.load(design, model)
    return Thresholds(design)
