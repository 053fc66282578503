"""A non-conformance for the lot with the fatty patch, left open to be retested and closed."""

from roadqa.acceptance.lots.standing import troubled_lots
from roadqa.acceptance.nonconformances import acts
from roadqa.accounts.models import User
from roadqa.projects.access import Access
from roadqa.projects.models import Project
from roadqa.workspace.samples.parts import SampleFile

COMMENT = "Binder has flushed in the wheel path. Retest beside the first patch once it is dry."


def files() -> list[SampleFile]:
    return []


def add(project: Project, user: User, files: list[SampleFile]) -> None:
    access = Access(user, project)
    for lot in troubled_lots([project])[:1]:
        acts.comment(access, acts.open_for(access, lot), COMMENT)
