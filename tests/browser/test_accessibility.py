"""axe, the console and sideways scrolling, on every page. A new route is audited by itself."""

import faulthandler
import sys

from tests.access.test_walk import world  # noqa: F401
from tests.browser.audit.auditor import FRUGAL, Auditor
from tests.browser.audit.site import serving
from tests.browser.audit.visits import add_other_methods, visits_of
from tests.fixtures.browser import launched_chromium

FEWEST_PAGES = 160


def test_no_page_has_a_fault(world, send):  # noqa: F811
    add_other_methods(send)
    visits, faults = visits_of(world), []
    assert len(visits) >= FEWEST_PAGES
    with serving() as site, launched_chromium(*FRUGAL) as browser:
        auditor = Auditor(browser, site)
        for visit in visits:
            # The limit on a test that hangs holds for each page.
            faulthandler.dump_traceback_later(300, exit=True, file=sys.__stderr__)
            faults += auditor.faults_of(visit)
    assert not faults, "\n".join(faults)
