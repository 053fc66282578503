"""The paper's comparison of networks and sensor sets, as a table for the model's card."""

from dataclasses import dataclass

from workers.layers.networks.architectures import Classifier
from workers.layers.networks.spec import NETWORKS, TrainingSettings
from workers.layers.networks.windows import WINDOW, Design
from workers.learning.card import Epoch, Figures, Table

SHOWN = {
    "window_accuracy_pct": ("Window accuracy (%)", 1),
    "window_precision": ("Window precision", 3),
    "window_recall": ("Window recall", 3),
    "window_f1": ("Window F1", 3),
    "event_f1": ("Event F1", 3),
    "wrong_directions": ("Wrong directions", 0),
}


@dataclass(frozen=True)
class Trial:
    design: Design
    network: Classifier
    curve: list[Epoch]
    device: str
    on_validation: Figures
    on_test: Figures

    @property
    def merit(self) -> tuple[float, float]:
        """The test runs choose nothing."""
        return self.on_validation.get("event_f1", 1), self.on_validation["window_f1"]


def stride_text(design: Design) -> str:
    return (
        f"windows of {WINDOW} samples ({design.window_s:g} s) at a stride of {design.stride} "
        f"({design.stride / design.rate_hz:.3g} s)"
    )


def comparison_table(trials: list[Trial], best: Trial, settings: TrainingSettings) -> Table:
    note = (
        f"Scores are on the test runs, with {stride_text(best.design)}. Runs were split before "
        f"windowing, scaling and oversampling. Each had up to {settings.epochs} epochs, and "
        f"stopped after {settings.patience} with no lower validation loss. The one kept has the "
        "best event F1 on the validation runs."
    )
    if len(trials) == len(NETWORKS):
        note += " Some runs have no distance sensor, so the two sets that use it are left out."
    return Table(
        title="Networks and sensor sets",
        columns=["Network", *(title for title, _ in SHOWN.values()), "Epochs", "Seconds"],
        rows=[_row(trial, trial is best) for trial in trials],
        note=note,
    )


def _row(trial: Trial, is_kept: bool) -> list[str]:
    scores = [
        f"{trial.on_test[name]:.{decimals}f}" if name in trial.on_test else "–"
        for name, (_, decimals) in SHOWN.items()
    ]
    name = trial.design.name + " (kept)" * is_kept
    return [name, *scores, str(len(trial.curve)), f"{trial.curve[-1].seconds:.0f}"]
