"""What the step classifiers can learn from: logs labelled here, or in a column of their own."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from roadqa.projects.models import Project
from roadqa.results.models import Analysis, SubmissionFile, Test
from roadqa.surveys.models import SurveyLabels
from roadqa.training.registry import Candidate, Trainable
from roadqa.uploads.models import original_file
from workers.formats.recordings import PHONE_FILES
from workers.layers.networks.spec import LEARNER, example_facts, log_roles
from workers.learning.dataset import Example

PLAIN_SUFFIXES = (".csv", ".tsv", ".txt", ".zip", ".xlsx", ".gpx", ".nmea")


def candidates(projects: Sequence[Project]) -> Iterator[Candidate]:
    """One for each log, however many passes it has."""
    tests = Test.objects.filter(
        project__in=projects, method="survey", analysis__state=Analysis.State.CURRENT
    )
    first_passes = {test.submission_id or 0: test for test in tests.select_related("analysis")}
    labels = SurveyLabels.objects.filter(submission__project__in=projects)
    spans = dict(labels.values_list("submission", "spans"))
    files = defaultdict(list)
    stored = SubmissionFile.objects.filter(
        submission__project__in=projects, submission__method="survey"
    )
    for submission_id, *file in stored.values_list("submission", "name", "upload__sha256"):
        files[submission_id].append(file)
    for submission_id, test in first_passes.items():
        if test.analysis and (submission_id in spans or test.analysis.raw["has_labels"]):
            yield _candidate(test, test.analysis, files[submission_id], spans.get(submission_id))


def _candidate(
    test: Test, analysis: Analysis, files: list[list[str]], spans: list | None
) -> Candidate:
    roles = dict(zip(log_roles(len(files)), files, strict=True))
    example = Example(
        name="log",
        group=f"run-{test.submission_id}",
        files={role: _plain_name(role, name) for role, (name, _) in roles.items()},
        sources=[files[0][1]],
        facts=example_facts(analysis.inferred | analysis.settings, spans),
    )
    paths = {role: original_file(test.project_id, sha256) for role, (_, sha256) in roles.items()}
    return Candidate(example, paths, test.project_id, test.pk, test.name)


def _plain_name(role: str, name: str) -> str:
    """A phone app names the sensor in the file's name, and nowhere else."""
    path = PurePath(name)
    suffix = path.suffix.lower() if path.suffix.lower() in PLAIN_SUFFIXES else ".txt"
    return f"{path.stem if path.stem in PHONE_FILES else role.replace(' ', '-')}{suffix}"


TRAINABLE = Trainable(
    learner=LEARNER,
    label="Layer changes from a robot's log",
    candidates=candidates,
    advice="Label a survey by dragging on its plot, or send a log that has a label column.",
)
