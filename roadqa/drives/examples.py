"""What the surface classifier can learn from: the labelled stretches of drives."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from roadqa.drives.models import Drive, Label
from roadqa.drives.rigs import rig_identity, rig_of
from roadqa.drives.segments import Span, joined, without
from roadqa.projects.models import Project
from roadqa.results.models import Analysis, Test
from roadqa.training.registry import Candidate, Trainable
from roadqa.uploads.models import original_file
from workers.acoustics.classifier.labels import AUDIO_ROLE, Labels, Stretch, drive_example
from workers.acoustics.classifier.spec import LEARNER


@dataclass(frozen=True)
class Labelled:
    """`tests` are its current legs, of which there is at least one."""

    drive: Drive
    tests: list[Test]
    labels: list[Label]

    def usable(self) -> Iterator[tuple[Span, Label]]:
        """Without spoilt segments and retracted legs."""
        current = {test.key for test in self.tests}
        gone = [
            it for key, spans in self.drive.legs_s.items() if key not in current for it in spans
        ]
        holes = joined([*self.drive.spoilt_s, *gone])
        for label in self.labels:
            for span in without((label.start_s, label.end_s), holes):
                yield span, label


def labelled_drives(projects: Sequence[Project]) -> list[Labelled]:
    labels, tests = defaultdict(list), defaultdict(list)
    for label in Label.objects.filter(submission__project__in=projects).select_related("surface"):
        labels[label.submission_id].append(label)
    current = Test.objects.filter(submission__in=labels, analysis__state=Analysis.State.CURRENT)
    for test in current.filter(method="drive").select_related("analysis").order_by("pk"):
        tests[test.submission_id].append(test)
    drives = Drive.objects.filter(submission__in=tests).select_related("submission__rig")
    return [
        Labelled(drive, tests[drive.submission_id], labels[drive.submission_id])
        for drive in drives.defer("segment_rows").order_by("pk")
    ]


def candidates(projects: Sequence[Project]) -> Iterator[Candidate]:
    for each in labelled_drives(projects):
        if (labels := _labels(each)).stretches:
            submission, sha256 = each.drive.submission, each.drive.recording_sha256
            example = drive_example("drive", f"drive-{submission.pk}", "sound", [sha256], labels)
            files = {AUDIO_ROLE: original_file(submission.project_id, sha256)}
            yield Candidate(
                example, files, submission.project_id, each.tests[0].pk, str(submission)
            )


def _labels(each: Labelled) -> Labels:
    submission = each.drive.submission
    rig = rig_of(submission)
    named = {rig.microphone(it): it for it in range(submission.facts.get("channels", 1))}
    return Labels(
        stretches=[
            Stretch(start_s=start_s, end_s=end_s, surface=label.surface.name)
            for (start_s, end_s), label in each.usable()
        ],
        microphones={name: channel for name, channel in named.items() if name},
        speeds=each.drive.speeds,
        tyre=rig.tyre,
        rig=rig_identity(submission),
    )


TRAINABLE = Trainable(
    learner=LEARNER,
    label="Road surface from tyre noise",
    candidates=candidates,
    advice="Open a drive under Tyre noise, and label at least two surfaces, for 20 s or more each.",
    validation_route="drive-validation",
)
