"""The surveyor's part: all but the latest of the robot's surveys are confirmed as proposed."""

from roadqa.accounts.models import User
from roadqa.projects.models import Project
from roadqa.surveys.runs.changes import confirm_pass
from roadqa.surveys.runs.listing import surveys_of
from roadqa.surveys.runs.passes import passes_of
from roadqa.workspace.samples.parts import SampleFile

CONFIRMED = ("sample-robot-1.csv", "sample-robot-2.csv")


def files() -> list[SampleFile]:
    return []


def add(project: Project, user: User, files: list[SampleFile]) -> None:
    for survey in surveys_of(project).filter(name__in=CONFIRMED):
        for run in passes_of(survey):
            if not run.lacks:
                confirm_pass(run, user)
