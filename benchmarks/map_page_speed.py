"""How soon the project map can be used in Chromium, on the sample and on a large project.

    python -m benchmarks.map_page_speed [--keep DIR] [--requests]

The clock runs from the start of navigation until the road, its results and the strip chart are
drawn. A click on the strip chart must then open the panel, and its time is added. A cold visit
has an empty HTTP cache, and a warm one follows it. The browser is already running, as a person's
is, and draws in software unless the machine has a GPU.
"""

import argparse
import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urljoin

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.agency_data import filled
from tests.fixtures.browser import LOOPBACK_ONLY, chromium_path
from tests.fixtures.server import Server

TARGET_MS = 1500
VISITS = 5
QUERIES = {"sample": "", "large": "?quantity=mpd_mm"}
WATCH = """
window.seen = {};
addEventListener("pointerup", () => (seen.clicked = performance.now()), true);
new MutationObserver(() => {
  const drawn = (selector) => Number(document.querySelector(selector)?.dataset.rendered) > 0;
  if (drawn(".strip")) seen.strip ??= performance.now();
  if (drawn(".map-canvas")) seen.map ??= performance.now();
  if (document.querySelector(".map-panel:not([hidden])")) seen.panel ??= performance.now();
}).observe(document, { subtree: true, attributeFilter: ["data-rendered", "hidden"] });
"""
REQUESTS = """performance.getEntriesByType("resource").map((each) =>
  `${each.startTime.toFixed()}-${each.responseEnd.toFixed()} ms ${each.name.slice(0, 150)}`)"""


def visit(page: Page, url: str) -> dict[str, float]:
    page.goto("about:blank")
    page.goto(url, wait_until="commit")
    page.wait_for_function("() => window.seen?.map && seen.strip", polling=200)
    click_a_value(page)
    seen = page.evaluate("seen")
    click_ms = seen["panel"] - seen["clicked"]
    usable_ms = max(seen["map"], seen["strip"]) + click_ms
    return {"strip": seen["strip"], "map": seen["map"], "click": click_ms, "usable": usable_ms}


def click_a_value(page: Page) -> None:
    """Goes down the middle of the strip chart until it meets one."""
    box = page.locator(".strip canvas").bounding_box()
    for down_px in range(8, int(box["height"]), 6):
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + down_px)
        if page.locator(".map-tooltip").is_visible():
            page.mouse.down()
            page.mouse.up()
            page.wait_for_function("() => seen.panel")
            return
    sys.exit("The strip chart shows no value in its middle.")


def cold_and_warm(browser: Browser, url: str, session: str, shows_requests: bool) -> list[dict]:
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        context.add_cookies([{"name": "sessionid", "value": session, "url": urljoin(url, "/")}])
        context.add_init_script(WATCH)
        page = context.new_page()
        cold = visit(page, url)
        if shows_requests:
            print(*page.evaluate(REQUESTS), cold, sep="\n")
        return [cold, visit(page, url)]


def report(name: str, visits: list[dict]) -> float:
    median = {key: statistics.median(each[key] for each in visits) for key in visits[0]}
    print(
        f"{name}: usable after {median['usable']:.0f} ms (strip chart {median['strip']:.0f}, map "
        f"{median['map']:.0f}, click {median['click']:.0f}); slowest of {len(visits)} "
        f"{max(each['usable'] for each in visits):.0f} ms"
    )
    return median["usable"]


def measure(server: Server, facts: dict, shows_requests: bool) -> float:
    medians, session = [], facts["sessions"][0]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=[LOOPBACK_ONLY])
        for name, project in facts["projects"].items():
            url = f"{server.url}/projects/{project}/{QUERIES[name]}"
            pairs = [cold_and_warm(browser, url, session, shows_requests) for _ in range(VISITS)]
            for cache, visits in zip(("cold", "warm"), zip(*pairs, strict=True), strict=True):
                medians.append(report(f"{name}, {cache}", list(visits)))
    return max(medians)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="Keeps the installation here, to use again.")
    parser.add_argument("--requests", action="store_true", help="Lists each cold visit's.")
    arguments = parser.parse_args()
    with TemporaryDirectory() as temporary:
        server = Server(arguments.keep or Path(temporary))
        facts = filled(server)
        try:
            slowest = measure(server.start(), facts, arguments.requests)
        finally:
            server.stop()
    print(f"Slowest median: {slowest:.0f} ms, against {TARGET_MS} ms")
    sys.exit(slowest >= TARGET_MS)


if __name__ == "__main__":
    main()
