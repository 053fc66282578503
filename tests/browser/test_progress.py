from playwright.sync_api import expect

from tests.browser.steps import fill, set_up_with_a_project

ROWS = (
    "Date\tLayer\tLane\tFrom\tTo\tTonnes\n"
    "2025-03-03\tBinder\tBoth\t0+000\t0+400\t400\n"
    "2025-03-04\tWearing course\tR1\t0+250\t0+000\t85\n"
    "2025-03-04\tBinder\tR1\t0+900\t1+200\t150\n"
)


def test_a_site_with_no_robot_and_no_centreline_from_its_stack_to_its_diagrams(server, page):
    set_up_with_a_project(page, server)
    headers = {"X-CSRFToken": page.locator("body").get_attribute("data-csrf")}
    site = {"name": "Bypass", "start_station_m": 0, "end_station_m": 1000}
    assert page.request.post(
        f"{server.url}/api/v1/projects/1/sites/", data=site, headers=headers
    ).ok
    page.get_by_role("link", name="Progress").click()
    page.get_by_role("link", name="Set up the layers").click()
    page.get_by_label("Resurfacing in two courses").check()
    page.get_by_role("button", name="Use these layers").click()

    page.get_by_role("link", name="Plan", exact=True).click()
    page.get_by_label("Layer", exact=True).select_option("Binder course")
    page.get_by_label("R1").check()
    fill(page, {"From": "0", "To": "1+000", "Start": "2025-03-03", "Finish": "2025-03-07"})
    page.get_by_role("button", name="Add to the plan").click()
    expect(page.get_by_text("Fri 7 Mar 2025")).to_be_visible()

    office = page.context.new_page()
    office.goto(f"{server.url}/projects/1/progress/?on=2025-03-05")
    expect(office.get_by_role("img", name="R1, built: nothing")).to_be_visible()

    page.get_by_role("link", name="Paving record").click()
    page.get_by_text("Paste from Excel").click()
    page.get_by_label("Rows copied from a spreadsheet").fill(ROWS)
    page.get_by_role("button", name="Check the rows").click()
    expect(page.get_by_text("1+200 is not on the site")).to_be_visible()
    page.get_by_role("button", name="Import 2 rows, and leave out 1").click()

    figures = office.locator("#progress-figures")
    expect(office.get_by_role("img", name="Surface course, 0+000 to 0+250")).to_be_visible()
    expect(figures).to_contain_text("1.0 behind")
    office.get_by_label("Date slider").press("ArrowLeft")
    expect(figures).to_contain_text("On time")
    office.get_by_role("link", name="Diagrams").click()
    expect(office.locator(".time-key")).to_contain_text("4 Mar 2025")
