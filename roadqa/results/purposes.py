from roadqa.accounts.models import User
from roadqa.projects.contractors import contractors_of
from roadqa.projects.models import Project
from roadqa.results.models import Test


def usual_purpose(project: Project, user: User | None) -> str:
    """For a test that states none. Left blank, a contractor's own would decide the agency's lot."""
    is_contractor = user is not None and contractors_of(project).filter(pk=user.pk).exists()
    return Test.Purpose.CONTROL if is_contractor else ""
