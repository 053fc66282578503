from roadqa.acceptance.reports.drafting import DRAFT_JOB, ISSUE_JOB
from roadqa.acceptance.reports.letterhead import LOGO_JOB, require_owner
from roadqa.jobs.handlers import register_guard, register_handler
from roadqa.projects.models import Role


def register_reports() -> None:
    register_handler(DRAFT_JOB, "roadqa.acceptance.reports.making:make_draft")
    register_handler(ISSUE_JOB, "roadqa.acceptance.reports.making:issue")
    register_handler(LOGO_JOB, "roadqa.acceptance.reports.logo:take_logo")
    register_guard(ISSUE_JOB, lambda access: access.require(Role.MANAGER))
    register_guard(LOGO_JOB, require_owner)
