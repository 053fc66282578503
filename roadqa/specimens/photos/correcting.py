"""What a standing validation does to a photo's result."""

from dataclasses import dataclass

from roadqa.results.findings import Analysed
from roadqa.results.models import Submission
from roadqa.training.models import Validation
from workers.contract import Basis, Notice, Outcome
from workers.texture.quantities import MPD, MTD

UNCORRECTED = "uncorrected_mtd_mm"


@dataclass(frozen=True)
class Correction:
    """From the model's MPD, which is never corrected and which no choice of conversion moves."""

    intercept_mm: float
    slope: float
    least_mpd_mm: float
    most_mpd_mm: float
    # Whether any photo that it was checked on had its width typed, in place of the frame.
    has_typed_widths: bool

    def covers(self, mpd_mm: float) -> bool:
        return self.least_mpd_mm <= mpd_mm <= self.most_mpd_mm

    def mtd_mm(self, mpd_mm: float) -> float:
        return self.intercept_mm + self.slope * mpd_mm


def apply_validation(submission: Submission, outcome: Outcome, validation: Validation) -> None:
    if (mpd_mm := outcome.values.get(MPD.key)) is None or validation.correction is None:
        return
    correction = Correction(**validation.correction)
    if cause := _why_not(submission, correction, mpd_mm):
        message = f"{cause} MTD is therefore uncorrected and indicative."
        outcome.warnings.append(Notice("outside_validation", message))
        return
    outcome.values |= {UNCORRECTED: outcome.values[MTD.key], MTD.key: correction.mtd_mm(mpd_mm)}
    outcome.other_bases[MTD.key] = Basis.VALIDATED
    outcome.notes[MTD.key] = (
        f"Corrected to sand patches; error {validation.error:.2f} mm (RMS), n = {validation.n}"
    )


def uncertainty_of(quantity: str, analysed: Analysed) -> float | None:
    is_validated = analysed.outcome.basis_of(quantity) == Basis.VALIDATED
    return analysed.validation.error if analysed.validation and is_validated else None


def _why_not(submission: Submission, correction: Correction, mpd_mm: float) -> str:
    if "width_mm" in submission.settings and not correction.has_typed_widths:
        return "The model was checked only with the frame, and this photo's width was typed."
    if not correction.covers(mpd_mm):
        return (
            f"The model was checked where it reads an MPD of {correction.least_mpd_mm:.2f} to "
            f"{correction.most_mpd_mm:.2f} mm, and reads {mpd_mm:.2f} mm here, so this spot needs "
            "a photoset or a sand patch."
        )
    return ""
