import io

import numpy as np
from PIL import Image, ImageColor
from playwright.sync_api import expect

from tests.browser.steps import drop, open_method
from tests.fixtures.live import LiveProject
from tests.fixtures.server import wait_until
from tests.surveys.runs import days

PATIENCE_MS = 120_000
CONTRACTOR = """
from tests.fixtures.people import make_user, signed_in
from tests.fixtures.roads import straight_site
from tests.surveys.runs.days import add_stack

add_stack(straight_site(project, length_m=250))
agent = make_user("viewer", project.organisation)
project.roles.create(user=agent, role="viewer")
result = signed_in(agent).cookies["sessionid"].value
"""


def open_survey(page, name):
    open_method(page, "Layer surveys")
    page.get_by_role("table").get_by_role("link", name=name).click()
    form = page.get_by_role("region", name="Layer on top")
    form.get_by_label("Lane").select_option("A1: R1")
    form.get_by_role("button", name="Propose the layers").click()
    expect(page.get_by_role("slider", name="Edge 1")).to_be_visible()


def confirm(page):
    page.get_by_role("button", name="Confirm", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Confirmed")


def drag(page, target, by_px):
    target.hover()
    box = target.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 3
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + by_px, y, steps=3)
    page.mouse.up()


def has_colour(screenshot, css_colour):
    pixels = np.asarray(Image.open(io.BytesIO(screenshot)).convert("RGB"), dtype=int)
    return (np.abs(pixels - ImageColor.getrgb(css_colour)).max(axis=2) <= 2).sum() > 20


def test_three_days_of_surveys_reach_the_contractors_map(server, new_page, tmp_path):
    log, track = days.apart(3)
    contents = {"monday.csv": log, "phone.gpx": track}
    contents |= {"tuesday.csv": days.log(4, is_backwards=True), "wednesday.csv": days.log(5)}
    for name, content in contents.items():
        (tmp_path / name).write_text(content)
    live, surveyor, contractor = LiveProject(server), new_page(), new_page()
    live.sign_in(surveyor.context)
    session = {"name": "sessionid", "value": live.django(CONTRACTOR), "url": server.url}
    contractor.context.add_cookies([session])
    contractor.goto(live.url("progress/"))
    lanes, canvas = contractor.locator("[data-part=lanes]"), contractor.locator(".road-map canvas")
    expect(canvas).to_be_visible()
    contractor.evaluate("window.isSamePage = true")

    surveyor.goto(live.url("surveys/"))
    expect(surveyor.locator("body")).to_have_attribute("data-live", "socket")
    drop(surveyor, *(tmp_path / name for name in contents))
    expect(surveyor.get_by_role("table").get_by_text("To confirm")).to_have_count(
        3, timeout=PATIENCE_MS
    )
    surveyor.locator("#tray").get_by_role("button", name="Clear this list").click()

    def shows(layer):
        """On the lane's bar, and in its own colour on the map."""
        expect(lanes.locator(f'[title*="{layer}"]').first).to_be_attached()
        swatch = contractor.locator("#progress-legend li", has_text=layer).locator("rect")
        wait_until(lambda: has_colour(canvas.screenshot(), swatch.get_attribute("fill")))

    open_survey(surveyor, "monday")
    edge, typed = (
        surveyor.get_by_role("slider", name="Edge 1"),
        surveyor.get_by_label("End of extent 1"),
    )
    drag(surveyor, edge, 100)
    assert float(edge.get_attribute("aria-valuenow")) > 123
    for _ in range(20):
        edge.press("PageDown")
    upper = surveyor.get_by_role("slider", name="Start").bounding_box()
    assert upper["y"] + upper["height"] <= edge.bounding_box()["y"] + 1, "neither hides the other"
    typed.fill("0+121")
    typed.press("Enter")
    edge.press("ArrowLeft")
    expect(typed).to_have_value("0+120.0")
    expect(lanes.locator('[title*="Base"]')).to_have_count(0)
    confirm(surveyor)
    shows("Base")

    surveyor.get_by_text("Label the steps").click()
    expect(surveyor.get_by_text("Not labelled yet")).to_be_visible()
    drag(surveyor, surveyor.locator(".survey-plot .nsewdrag").first, 40)
    expect(surveyor.get_by_label("Start of label 1")).to_be_visible()
    surveyor.get_by_role("button", name="Save labels").click()
    expect(surveyor.get_by_text("This log is a training example")).to_be_visible()

    for name, layer in (("tuesday", "Binder course"), ("wednesday", "Surface course")):
        open_survey(surveyor, name)
        confirm(surveyor)
        shows(layer)
    assert contractor.evaluate("window.isSamePage")
