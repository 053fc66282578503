from roadqa.acceptance.reports.letterhead import set_letterhead
from roadqa.projects.access import Access
from roadqa.results.models import Test
from tests.acceptance.reports import drafted, issued, logo_file
from tests.access.rules import MANAGER, NOBODY, TECHNICIAN, VIEWER
from tests.access.world import SECRET, for_routes

RULES = [
    (VIEWER, MANAGER, "reports report"),
    (VIEWER, NOBODY, "api-report-pdf api-report-page api-letterhead-logo"),
    (VIEWER, TECHNICIAN, "api-reports api-report"),
    (TECHNICIAN, TECHNICIAN, "report-new report-edit report-again report-amend report-discard"),
    (MANAGER, MANAGER, "report-issue api-report-issue"),
    (VIEWER, {"owner"}, "letterhead api-letterhead"),
]


def add(project, people, send):
    set_letterhead(Access(people["owner"], project), logo_file(), address=SECRET)
    tests = send(f"{SECRET} reported.csv", "Chainage,MTD (mm)\n1+900,1.1\n").tests
    tests.update(review_state=Test.ReviewState.APPROVED)
    report = issued(drafted(project, people["manager"], tests=list(tests.all())), people["manager"])
    special = for_routes("report-new", kind="progress") | for_routes("api-report-page", number=1)
    return {"report_id": report.pk}, special
