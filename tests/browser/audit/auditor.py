"""Loads a page once, and finds its faults at the size of a desk and then of a phone."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.http import HttpResponse
from django.test import Client

from tests.fixtures.browser import note_errors

AXE = settings.ASSETS_DIR / "frontend/node_modules/axe-core/axe.min.js"
CHECKS = Path(__file__).with_name("checks.js")
DESK, PHONE = {"width": 1440, "height": 900}, {"width": 390, "height": 844}
QUIET_S = 0.08
# Nobody looks at the pixels, and no script runs long enough to repay optimising it.
FRUGAL = (
    "--disable-gpu-compositing",
    "--disable-gpu-rasterization",
    "--js-flags=--no-opt --no-maglev --min-semi-space-size=32",
)


@dataclass
class Visit:
    name: str
    client: Client
    address: str
    response: HttpResponse
    # What a person does on the page before it is checked.
    act: Callable | None = None


class Auditor:
    def __init__(self, browser, site):
        context = browser.new_context(
            viewport=DESK, device_scale_factor=0.5, service_workers="block", reduced_motion="reduce"
        )
        context.add_init_script(path=AXE)
        context.add_init_script(path=CHECKS)
        self.site, self.page = site, context.new_page()
        self.errors, self.menus_seen = [], set()
        note_errors(context, self.errors)
        self.page.on("console", self._note)
        self.page.on("dialog", lambda dialog: dialog.accept())

    def faults_of(self, visit):
        self.open(visit)
        faults = self.page.evaluate("audit.desk()") + self._menu_faults()
        self.resize(PHONE)
        faults += self.page.evaluate("audit.phone()")
        return [f"{visit.name}: {fault}" for fault in dict.fromkeys(faults + self.errors)]

    def open(self, visit):
        self.page.set_viewport_size(DESK)
        self.site.show(visit.client, visit.address, visit.response)
        self.page.goto(self.site.url + visit.address, wait_until="commit")
        self.errors.clear()
        self.page.wait_for_load_state()
        self.settle()
        if visit.act:
            visit.act(self.page)
            self.settle()

    def resize(self, size):
        self.page.set_viewport_size(size)
        self.page.evaluate("audit.settled()")

    def settle(self):
        self.page.evaluate("audit.settled()")
        while not self.site.is_quiet(QUIET_S):
            self.page.evaluate("audit.settled()")

    def _menu_faults(self):
        """Most menus are on many pages, and are opened on the first."""
        found = self.page.evaluate("seen => audit.menus(seen)", list(self.menus_seen))
        self.menus_seen.update(found["names"])
        return found["faults"]

    def _note(self, message):
        # An error page's own status is logged too.
        is_of_page = message.location["url"] == self.page.url and "status of" in message.text
        if message.type == "error" and not is_of_page:
            self.errors.append(f"console: {message.text} {message.location['url']}")
