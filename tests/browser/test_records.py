import re

import pytest
from playwright.sync_api import expect

from tests.fixtures.live import LiveProject
from tests.fixtures.roads import north_of_start
from tests.fixtures.server import wait_until

SEND_FILES = """
from roadqa.results.submitting import submit
from roadqa.uploads.store import store_upload
from tests.fixtures.results import sine_profile, wavy_scan

user = project.roles.get().user
def send(name, content, **options):
    submit(project, user, [(store_upload(project, name, content, user)[0], name)], **options)
send("run.csv", sine_profile(20), details={"station": "1+000", "direction": "decreasing"})
send("patch.csv", wavy_scan().encode(), method="scan", settings={"spacing_mm": 0.5, "unit": "mm"})
"""


@pytest.fixture
def live(installation):
    project = LiveProject(installation)
    project.django("from tests.fixtures.roads import straight_site", "straight_site(project)")
    return project


def open_tests(page, live):
    live.sign_in(page.context)
    page.goto(live.url("tests/"))
    return page


def type_patch(page, *diameters):
    for at, diameter in enumerate(diameters, 1):
        page.get_by_label(f"Diameter {at}").fill(str(diameter))


def test_a_reading_typed_on_a_phone_is_listed_in_the_office(live, new_page):
    office = open_tests(new_page(), live)
    lon, lat = north_of_start(700, 1.7)
    fix = {"longitude": lon, "latitude": lat, "accuracy": 4}
    phone = new_page(
        viewport={"width": 390, "height": 844}, geolocation=fix, permissions=["geolocation"]
    )
    open_tests(phone, live).get_by_role("link", name="Enter a reading").click()
    phone.get_by_label("Sand volume").fill("50")
    type_patch(phone, 240, 245, 238, 242)
    expect(phone.locator("#reading-result")).to_contain_text("MTD 1.09 mm")
    phone.get_by_label("GPS", exact=True).check()
    phone.get_by_role("button", name="position").click()
    expect(phone.get_by_label("Accuracy")).to_have_value("4.0")
    phone.get_by_role("button", name="Save and add another").click()

    first = office.get_by_role("row").filter(has_text="0+700.0")
    expect(first).to_contain_text("1.09")
    first.get_by_role("checkbox").check()

    expect(phone.get_by_text("Sand patch is saved")).to_be_visible()
    type_patch(phone, 200, 200, 200, 200)
    phone.get_by_label("Not known yet").check()
    phone.get_by_role("button", name="Save", exact=True).click()
    expect(office.get_by_role("row").filter(has_text="Place it")).to_contain_text("1.59")
    expect(first.get_by_role("checkbox")).to_be_checked()

    office.get_by_role("link", name="Retract…").click()
    office.get_by_label("Why?").fill("Damp sand")
    office.get_by_role("button", name="Retract").click()
    office.get_by_label("State").select_option("Not retracted")
    office.wait_for_url("**/?retracted=no")
    expect(office.locator("tbody tr")).to_have_text([re.compile("1.59")])


def test_the_profile_and_the_surface_are_drawn(live, page):
    live.django(SEND_FILES)
    wait_until(lambda: live.api.get("tests/").json()["count"] == 2)
    open_tests(page, live).get_by_role("link", name="run", exact=True).click()
    expect(page.locator("[data-plot=depths] .xtick").last).to_have_text("1+000")
    expect(page.locator("[data-plot=detail] .js-line")).to_be_visible()
    page.get_by_role("button", name="1 m", exact=True).click()
    expect(page.get_by_text("with reporting length (m) 10")).to_be_visible()
    page.wait_for_function(
        "() => document.querySelector('[data-plot=depths]').data?.at(-1).x.length === 2 * 20"
    )

    open_tests(page, live).get_by_role("link", name="patch", exact=True).click()
    expect(page.locator("[data-plot=surface] canvas").first).to_be_visible()
    # The scan is 110 mm long, and its wave 2 mm from trough to crest.
    ratio = page.locator("[data-plot=surface]").evaluate("plot => plot.layout.scene.aspectratio")
    assert ratio["z"] / ratio["x"] == pytest.approx(2 / 110, rel=0.1)
