"""Chromium as a phone: its own disk, a fake camera that shows a file, and a fake position."""

import time

from tests.fixtures.browser import LOOPBACK_ONLY, PATIENCE_MS, chromium_path, note_errors
from tests.fixtures.roads import north_of_start


class Phone:
    def __init__(self, browser, folder, live):
        self.chromium, self.folder, self.live = browser.browser_type, folder, live
        self.scene, self.errors = folder / "scene.mjpeg", []

    def switch_on(self, *, offline):
        camera = ["--use-fake-device-for-media-stream"]
        camera.append(f"--use-file-for-fake-video-capture={self.scene}")
        self.context = self.chromium.launch_persistent_context(
            self.folder / "profile",
            executable_path=chromium_path(),
            args=[LOOPBACK_ONLY, *camera],
            viewport={"width": 390, "height": 844},
            is_mobile=True,
            has_touch=True,
            permissions=["camera", "geolocation"],
            offline=offline,
        )
        self.context.set_default_timeout(PATIENCE_MS)
        note_errors(self.context, self.errors)
        self.page = self.context.pages[0]

    def sign_in(self):
        cookie = {"name": "sessionid", "value": self.live.session, "url": self.live.server.url}
        self.context.add_cookies([cookie | {"expires": time.time() + 3600}])

    def stand(self, distance_m, offset_m=1.7, accuracy_m=0.5):
        lon, lat = north_of_start(distance_m, offset_m)
        self.context.set_geolocation({"longitude": lon, "latitude": lat, "accuracy": accuracy_m})

    def aim_at(self, jpeg):
        """The camera reads the file anew each time that it is opened."""
        part = self.scene.with_suffix(".part")
        part.write_bytes(jpeg)
        part.replace(self.scene)

    def part(self, name):
        return self.page.locator(f"[data-part={name}]")

    def open_tab(self, name):
        self.page.get_by_role("navigation").get_by_role("link", name=name).tap()

    def press(self, name):
        self.page.get_by_role("button", name=name).tap()
