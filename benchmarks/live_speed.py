"""From choosing a small file in one browser to seeing it on the map in another.

    python -m benchmarks.live_speed

A real `roadqa serve` on SQLite, and two pages in Chromium, all on this machine. Each upload is a
simulated spot profile as large as a CAPTIF station's, 1.8 m at 0.037 mm. It is timed on an idle
server, and again while the batch worker is busy with long profiles.
"""

import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from playwright.sync_api import Browser, Page, sync_playwright

from tests.fixtures.browser import LOOPBACK_ONLY, chromium_path
from tests.fixtures.live import LiveProject
from tests.fixtures.server import Server, wait_until
from workers.texture.synthetic import simulated_profile

TARGET_S = 1.0
UPLOADS = 8
LONG_JOBS = 40
LONG_M = 5000


def write_profile(path: Path, length_m: float, spacing_mm: float, start_m: int) -> Path:
    heights = simulated_profile(length_m, spacing_mm, 1.2, seed=start_m)
    columns = {"Distance (mm)": np.arange(len(heights)) * spacing_mm, "Height (mm)": heights}
    with path.open("wb") as file:
        file.write(f"Start chainage (m): {start_m}\nDirection: increasing\n".encode())
        pl.DataFrame(columns).write_csv(file, float_precision=3)
    return path


def open_page(browser: Browser, live: LiveProject, address: str) -> Page:
    context = browser.new_context(viewport={"width": 1360, "height": 860})
    live.sign_in(context)
    page = context.new_page()
    page.goto(live.url(address), wait_until="networkidle")
    return page


def seconds_to_the_map(sender: Page, viewer: Page, file: Path) -> float:
    before = int(viewer.locator(".map-canvas").get_attribute("data-values") or 0)
    started = time.perf_counter()
    sender.locator("#add-files").set_input_files(file)
    viewer.wait_for_function(
        "before => document.querySelector('.map-canvas').dataset.values > before",
        arg=before,
        polling=10,
    )
    return time.perf_counter() - started


def start_long_jobs(live: LiveProject, long_profile: Path) -> None:
    """In projects of their own, since a project takes the same file only once."""
    live.django(
        "import os",
        "from pathlib import Path",
        "from roadqa.results.submitting import submit",
        "from roadqa.storage.files import sha256_of",
        "from roadqa.uploads.models import Upload, original_file",
        "user = project.roles.get().user",
        f"source = Path({str(long_profile)!r})",
        "digest, size = sha256_of(source), source.stat().st_size",
        f"for number in range({LONG_JOBS}):",
        "    other = Project.objects.create(organisation=project.organisation, name='Long')",
        "    stored = original_file(other.pk, digest).local_path()",
        "    stored.parent.mkdir(parents=True)",
        "    os.link(source, stored)",
        "    upload = Upload.objects.create(project=other, sha256=digest, name='l.csv', size=size)",
        "    submit(other, user, [(upload, 'l.csv')])",
    )
    wait_until(lambda: not waiting_on(live, "quick"))


def waiting_on(live: LiveProject, queue: str) -> int:
    return live.django(
        f"result = Job.objects.filter(queue={queue!r}, state__in=Job.ACTIVE_STATES).count()"
    )


def report(label: str, sender: Page, viewer: Page, files: list[Path]) -> None:
    seconds = []
    for file in files:
        time.sleep(1.5)
        seconds.append(seconds_to_the_map(sender, viewer, file))
    print(
        f"{label}: first {seconds[0]:.2f} s, median {statistics.median(seconds):.2f} s, "
        f"slowest {max(seconds):.2f} s, which is {max(seconds) / TARGET_S:.2f} of the target"
    )


def main(folder: Path) -> None:
    small = [
        write_profile(folder / f"spot {number}.csv", 1.8, 0.037, 100 + 110 * number)
        for number in range(2 * UPLOADS)
    ]
    long_profile = write_profile(folder / "long.csv", LONG_M, 0.5, 0)
    with Server(folder) as server, sync_playwright() as playwright:
        live = LiveProject(server)
        live.django("from tests.fixtures.roads import straight_site", "straight_site(project)")
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=[LOOPBACK_ONLY])
        sender, viewer = open_page(browser, live, "files/"), open_page(browser, live, "")
        report("Idle server", sender, viewer, small[:UPLOADS])
        start_long_jobs(live, long_profile)
        report("Long jobs running", sender, viewer, small[UPLOADS:])
        assert waiting_on(live, "batch"), "the long jobs ended too soon to count"
        browser.close()


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(temporary))
