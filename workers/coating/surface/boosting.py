"""XGBoost, pixel by pixel."""

from dataclasses import dataclass

import numpy as np
import xgboost
from numpy.typing import NDArray

from workers.coating.surface.cues import View
from workers.coating.surface.design import Design, Judgement
from workers.coating.surface.features import (
    COMPACT_FEATURE_COUNT,
    PAPER_FEATURE_COUNT,
    Rows,
    compact_features,
    paper_features,
)
from workers.learning.model import Model, unfit_model

TREES_NAME = "trees.ubj"
UNKNOWN_CLASS_SCORE = -50


@dataclass
class Boosted:
    design: Design
    trees: xgboost.Booster

    @classmethod
    def load(cls, design: Design, model: Model) -> "Boosted":
        # XGBoost would read past the end of nothing.
        if not model.files.get(TREES_NAME):
            raise unfit_model()
        try:
            trees = xgboost.Booster(model_file=bytearray(model.files[TREES_NAME]))
            count = PAPER_FEATURE_COUNT if design.form == "paper" else COMPACT_FEATURE_COUNT
            answer = trees.inplace_predict(np.zeros((1, count)), predict_type="margin")
        except ValueError as error:
            raise unfit_model() from error
        if answer.shape != (1, len(design.classes)) or not np.isfinite(answer).all():
            raise unfit_model()
        return cls(design, trees)

    def files(self) -> dict[str, bytes]:
        return {TREES_NAME: bytes(self.trees.save_raw("ubj"))}

    def judge(self, view: View) -> Judgement:
        closeup = view.closeup_for(self.design.form)
        rows = features_of(view, self.design.form, closeup.inside)
        margins = self.trees.inplace_predict(rows, predict_type="margin")
        scores = np.full((4, *closeup.inside.shape), UNKNOWN_CLASS_SCORE, np.float32)
        for column, film in enumerate(self.design.classes):
            scores[film - 1][closeup.inside] = margins[:, column]
        return Judgement.of_scores(closeup, scores)


def features_of(view: View, form: str, chosen: NDArray[np.bool_]) -> Rows:
    if form == "paper":
        return paper_features(view.tray.fused, view.full_closeup, chosen)
    return compact_features(view, chosen)
