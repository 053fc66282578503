"""The surveyor's part: all but the latest of the robot's surveys are confirmed as proposed."""

from roadqa.accounts.models import User
from roadqa.projects.models import Project
from roadqa.surveys.runs.changes import confirm_pass
from roadqa.surveys.runs.listing import surveys_of
from roadqa.surveys.runs.passes import passes_of


def build(project: Project, user: User) -> None:
    for survey in surveys_of(project).filter(name__startswith="sample-robot")[1:]:
        for run in passes_of(survey):
            if not run.lacks:
                confirm_pass(run, user)
