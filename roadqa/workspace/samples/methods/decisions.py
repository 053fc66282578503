"""The manager's part: the first lot is accepted, and the one that fails is decided too."""

from roadqa.acceptance.lots.deciding import decide
from roadqa.acceptance.lots.standing import lots_of
from roadqa.acceptance.models import Outcome
from roadqa.accounts.models import User
from roadqa.projects.access import Access
from roadqa.projects.models import Project
from roadqa.workspace.samples.parts import SampleFile


def files() -> list[SampleFile]:
    return []


def add(project: Project, user: User, files: list[SampleFile]) -> None:
    for outcome in (Outcome.PASS, Outcome.FAIL):
        if lot := lots_of([project]).filter(outcome=outcome).order_by("pk").first():
            decide(Access(user, project), lot)
