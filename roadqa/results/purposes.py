from roadqa.accounts.models import User
from roadqa.projects.contractors import contractors_of
from roadqa.projects.models import Project
from roadqa.results.models import Test


def is_contractor(project: Project, user: User | None) -> bool:
    return user is not None and contractors_of(project).filter(pk=user.pk).exists()


def usual_purpose(project: Project, user: User | None) -> str:
    """For a test that states none. Left blank, a contractor's own would decide the agency's lot."""
    return Test.Purpose.CONTROL if is_contractor(project, user) else ""
