import pytest
from playwright.sync_api import expect

from tests.fixtures.live import LiveProject
from tests.fixtures.roads import START, north_of_start
from tests.workspace.roads.files import design, track

MAP_BUTTONS_PX = 40


@pytest.fixture
def live(installation, page):
    """A manager on the Road page of a new project."""
    live = LiveProject(installation)
    live.django("project.roles.update(role='manager')")
    live.sign_in(page.context)
    page.goto(live.url("road/"), wait_until="networkidle")
    return live


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def choose_file(page, button, name, content):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content.encode()})


def test_a_file_with_no_coordinate_system_is_asked_about_and_seen_before_saving(page, live):
    choose_file(page, "Choose a file", "design.xml", design("Main", "Ramp"))
    expect(page.locator(".tray-toggle")).to_have_text("1 to import")
    page.get_by_role("link", name="Import the road").click()
    press(page, "Select all")
    page.get_by_label("Name of the site").first.fill("A7")
    save = page.get_by_role("button", name="Import 2 alignments")
    expect(save).to_be_disabled()

    page.get_by_label("Find a coordinate system").fill("27700")
    page.get_by_role("option", name="British National Grid").click()
    expect(page.get_by_text("far outside the area")).to_be_visible()
    page.get_by_label("Find a coordinate system").fill("32632")
    expect(page.get_by_role("option", name="UTM zone 32N")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.get_by_text("9.00000° E").first).to_be_visible()
    assert live.api.get("sites/").json()["count"] == 0

    save.click()
    expect(page.get_by_role("row", name="A7")).to_contain_text("1+000.0 to 1+500.0")
    expect(page.get_by_role("row", name="Ramp")).to_contain_text("500.0 m")

    page.get_by_role("link", name="A7", exact=True).click()
    page.wait_for_load_state("networkidle")
    expect(page.locator("#site-tests")).to_have_text("0")
    live.django(
        "from tests.fixtures.measurements import record, spot",
        "record(project, spot(1.1, site='A7', lane='R1', station='1+100'))",
    )
    expect(page.locator("#site-tests")).to_have_text("1")
    expect(page.get_by_role("row", name="R1").locator("[id^=lane-tests]")).to_have_text("1")


def test_a_line_is_drawn_edited_and_then_replaced_from_a_file(page, live):
    page.get_by_role("link", name="Draw a site").click()
    length, typed = page.locator("[data-part=length]"), page.get_by_label("one point a line")
    expect(length).to_have_text("0.0 m")
    page.get_by_text("Type or paste coordinates").click()
    typed.fill("\n".join(f"{lat:.9f}, {lon:.9f}" for lon, lat in (START, north_of_start(1000))))
    expect(length).to_have_text("1,000.0 m")

    # The map has fitted the line beside its buttons, so the dot between its points is midway.
    box = page.locator("canvas").bounding_box()
    x, y = box["x"] + (box["width"] - MAP_BUTTONS_PX) / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 80, y, steps=2)
    page.mouse.up()
    page.mouse.click(x + 200, y)
    assert len(typed.input_value().splitlines()) == 4
    page.keyboard.press("Control+z")
    page.mouse.click(x + 80, y)
    page.keyboard.press("Delete")
    expect(length).to_have_text("1,000.0 m")

    press(page, "Reverse")
    page.get_by_label("Name").fill("Quay Road")
    press(page, "Add site")
    expect(page.get_by_text("1,000.00 m")).to_be_visible()
    (site,) = live.api.get("sites/").json()["results"]
    line = live.api.get(f"sites/{site['id']}/centreline/").json()["coordinates"]
    assert line == [pytest.approx(north_of_start(1000)), pytest.approx(START)]

    page.wait_for_load_state("networkidle")
    choose_file(page, "Replace it from a file", "survey.geojson", track("Surveyed", 1200))
    page.get_by_role("link", name="Import the road").click()
    press(page, "Import 1 alignment")
    expect(page.get_by_text("1,200.00 m")).to_be_visible()
    assert [each["name"] for each in live.api.get("sites/").json()["results"]] == ["Quay Road"]
