"""Holds the model in use against labelled drives that it did not learn from."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from roadqa.drives.examples import Labelled, labelled_drives
from roadqa.drives.models import Drive
from roadqa.drives.rigs import rig_identity
from roadqa.drives.segments import joined
from roadqa.drives.surfaces import SURFACE
from roadqa.projects.access import Access
from roadqa.projects.models import Project
from roadqa.results.models import Submission
from roadqa.training.models import ModelVersion, Validation
from roadqa.training.validations import (
    Evidence,
    learnt_from,
    record_validation,
    standing_validation,
)
from roadqa.training.versions import model_in_use
from workers.acoustics.classifier.labels import UNKNOWN
from workers.contract import Basis, Outcome
from workers.refusals import Refusal

METHOD = "drive"
USUAL_TOLERANCE_PCT, MOST_TOLERANCE_PCT = 10.0, 25.0
FEWEST_SEGMENTS, FEWEST_CLASSES = 20, 2


@dataclass
class Agreement:
    version: ModelVersion | None
    standing: Validation | None = None
    used: list[Labelled] = field(default_factory=list)
    # Each drive with the reason.
    left_out: list[tuple[Submission, str]] = field(default_factory=list)
    # Segments, by the class labelled and the class given.
    counts: Counter[tuple[int, int]] = field(default_factory=Counter)

    @property
    def count(self) -> int:
        return self.counts.total()

    @property
    def wrong_pct(self) -> float | None:
        right = sum(count for (label, given), count in self.counts.items() if label == given)
        return 100 * (1 - right / self.count) if self.count else None

    @property
    def labelled(self) -> Counter[int]:
        return Counter(label for label, _ in self.counts.elements())

    def proven(self, tolerance_pct: float) -> list[int]:
        """The classes that were tested enough, and that each keep the tolerance."""
        return [
            pk
            for pk, count in sorted(self.labelled.items())
            if count >= FEWEST_SEGMENTS
            and 100 * (count - self.counts[pk, pk]) <= tolerance_pct * count
        ]


def agreement_of(project: Project) -> Agreement:
    agreement = Agreement(model_in_use(project.organisation, METHOD))
    if agreement.version is None:
        return agreement
    agreement.standing = standing_validation(project.organisation, METHOD, agreement.version.sha256)
    for each in labelled_drives([project]):
        if reason := _why_not(each, agreement):
            agreement.left_out.append((each.drive.submission, reason))
        else:
            agreement.used.append(each)
    by_id = {each.drive.pk: each for each in agreement.used}
    for drive in Drive.objects.filter(pk__in=by_id).iterator(10):
        agreement.counts.update(_pairs(drive, by_id[drive.pk]))
    return agreement


def _why_not(each: Labelled, agreement: Agreement) -> str:
    version, sha256, analysis = (
        agreement.version,
        each.drive.recording_sha256,
        each.tests[0].analysis,
    )
    if version is None or learnt_from(version, [sha256]):
        return "The model learnt from it."
    if analysis is None or analysis.model_hash != version.sha256:
        return "It has not been rerun with this model."
    if any(other.drive.recording_sha256 == sha256 for other in agreement.used):
        return "Its recording is counted already."
    return ""


def _pairs(drive: Drive, each: Labelled) -> Iterator[tuple[int, int]]:
    """Of each unflagged segment that lies wholly within one class's labels."""
    usable = list(each.usable())
    stretches = sorted(
        (*span, pk)
        for pk in {label.surface_id for label in each.labels}
        for span in joined(span for span, label in usable if label.surface_id == pk)
    )
    for segment in drive.segments:
        index = bisect_right(stretches, segment.start_s, key=lambda stretch: stretch[0]) - 1
        is_within = index >= 0 and segment.end_s <= stretches[index][1]
        if is_within and not segment.flags and segment.surface is not None:
            yield stretches[index][2], segment.surface


def validate(access: Access, tolerance_pct: float) -> Validation:
    agreement = agreement_of(access.project)
    proven = agreement.proven(tolerance_pct)
    if agreement.version is None or len(proven) < FEWEST_CLASSES:
        raise Refusal(
            "too_little_evidence",
            f"A model needs {FEWEST_CLASSES} classes that each have {FEWEST_SEGMENTS} labelled "
            f"segments, at most {tolerance_pct:g} % wrong, on drives that it did not learn from.",
        )
    test_ids = [test.pk for each in agreement.used for test in each.tests]
    rigs = sorted({rig_identity(each.drive.submission) for each in agreement.used})
    evidence = Evidence(
        quantity=SURFACE.key,
        unit="% wrong",
        error=agreement.wrong_pct or 0.0,
        bias=0.0,
        n=agreement.count,
        tolerance=tolerance_pct,
        test_ids=test_ids,
        reference_test_ids=test_ids,
        sources=[each.drive.recording_sha256 for each in agreement.used],
        correction={"classes": proven, "rigs": rigs},
    )
    return record_validation(access, METHOD, agreement.version.sha256, evidence)


def apply_validation(submission: Submission, outcome: Outcome, validation: Validation) -> None:
    """Only for a rig that was tested, and a drive that meets no class but those proven."""
    names = {row["surface"] for row in outcome.rows if "surface" in row} - {UNKNOWN}
    proof: Any = validation.correction
    proven = submission.project.organisation.surface_classes.filter(pk__in=proof["classes"])
    known = {name.casefold() for each in proven for name in (each.name, *each.former_names)}
    is_proven = {name.casefold() for name in names} <= known
    if names and is_proven and rig_identity(submission) in proof["rigs"]:
        outcome.other_bases["surface"] = Basis.VALIDATED
