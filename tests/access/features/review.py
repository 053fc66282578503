from roadqa.notices.models import Notice
from tests.access.rules import HOLDER, MANAGER, SIGNED_IN, TECHNICIAN, VIEWER
from tests.access.world import SECRET

RULES = [
    (VIEWER, MANAGER, "review review-setting api-review history api-history api-history-check"),
    (MANAGER, MANAGER, "api-approve api-send-back"),
    (TECHNICIAN, TECHNICIAN, "test-submit test-retest api-test-submit api-test-retest"),
    (SIGNED_IN, SIGNED_IN, "notices notice-bell notice-mail"),
    (SIGNED_IN, SIGNED_IN, "api-notices api-notices-read api-notice-mail"),
    (HOLDER, HOLDER, "notice"),
]


def add(project, people, send):
    notice = Notice.objects.create(
        user=people["technician"], project=project, text=SECRET, path="/"
    )
    return {"notice_id": notice.pk}, {}
