from playwright.sync_api import expect

from tests.browser.steps import fill
from tests.fixtures.live import LiveProject
from tests.pdfs import text_of

ROAD_AND_MANAGER = """
from tests.fixtures.people import make_user, signed_in
from tests.fixtures.roads import lane_named, straight_site

site = straight_site(project)
manager = make_user(f"manager-{project.pk}", project.organisation)
project.roles.create(user=manager, role="manager")
lane = {"site": site.pk, "lane": lane_named(site, "R1").pk}
result = [lane, signed_in(manager).cookies["sessionid"].value]
"""


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def record_patch(live, lane, name, at_m, depth_mm, date="2025-06-10"):
    entry = {"reading": {"mtd_mm": depth_mm}, "details": {"name": name, "tested_on": date}}
    live.api.post(
        "readings/", json=entry | {"place": lane | {"station_m": at_m}}
    ).raise_for_status()


def set_limits_and_cut_a_lot(page, live):
    page.goto(live.url("lots/"))
    click(page, "Set limits", "link")
    click(page, "Texture depth, other roads", "link")
    fill(page, {"Tests required in a lot": "3"})
    click(page, "Save limit")
    click(page, "Verdicts", "link")
    click(page, "Cut lots", "link")
    fill(page, {"From": "0+000", "To": "0+100", "Lot length (m)": ""})
    page.get_by_label("L1").uncheck()
    click(page, "Make lots")
    return live.server.url + page.get_by_role("link", name="Lot 1").get_attribute("href")


def approve(page, live, *names):
    page.goto(live.url("review/"))
    for name in names:
        page.get_by_label(f"Select {name}", exact=True).check()
    click(page, "Approve selected")
    expect(page.get_by_text("Nothing waits for review")).to_be_visible()


def choose(page, label, start):
    select = page.get_by_label(label, exact=True)
    select.select_option(select.locator("option", has_text=start).get_attribute("value"))


def test_a_lot_fails_is_retested_approved_reported_and_shared(installation, new_page):
    live, manager, technician = LiveProject(installation), new_page(), new_page()
    lane, session = live.django(ROAD_AND_MANAGER)
    manager.context.add_cookies([{"name": "sessionid", "value": session, "url": installation.url}])
    manager.on("dialog", lambda question: question.accept())
    live.sign_in(technician.context)

    lot = set_limits_and_cut_a_lot(manager, live)
    manager.goto(live.url("settings/review/"))
    manager.get_by_label("Results need a second person's approval").check()
    click(manager, "Save")
    for name, at_m, depth_mm in (("First", 20, 1.2), ("Second", 50, 0.6), ("Third", 80, 1.3)):
        record_patch(live, lane, name, at_m, depth_mm)
    approve(manager, live, "First", "Second", "Third")
    manager.goto(lot)
    expect(manager.locator("#verdict")).to_contain_text("0.60 mm at 0+050")
    click(manager, "Decide as failed")
    case = installation.url + manager.get_by_role("link", name="NC-1").get_attribute("href")

    record_patch(live, lane, "Repeat", 51, 1.1, "2025-06-12")
    technician.goto(case)
    choose(technician, "First result", "Second")
    choose(technician, "Retest", "Repeat")
    click(technician, "Link the retest")
    expect(technician.locator("#nc-retests")).to_contain_text("0.60")
    approve(manager, live, "Repeat")
    manager.goto(case)
    choose(manager, "Disposition", "Passed on retest")
    fill(manager, {"Reasons": "The first patch lay on a joint"})
    click(manager, "Close it")
    click(manager, "Lot 1", "link")
    expect(manager.locator("#verdict")).to_contain_text("Data changed")
    click(manager, "Review and decide again", "link")
    click(manager, "Decide as passed")

    click(manager, "Lot report", "link")
    fill(manager, {"Customer": "County council"})
    click(manager, "Make the draft")
    click(manager, "Issue")
    expect(manager.get_by_role("heading", name="Lot report R-0001")).to_be_visible()
    pdf = manager.get_by_role("link", name="Open the PDF").get_attribute("href")
    said = text_of(manager.request.get(installation.url + pdf).body())
    for phrase in ("Verdict: Pass", "0.60 mm (measured) Replaced by its retest", "lay on a joint"):
        assert phrase in said

    manager.goto(live.url("settings/sharing/"))
    fill(manager, {"Name": "Parish council"})
    manager.get_by_role("checkbox", name="texture depth").check()
    click(manager, "Make a share link")
    visitor = new_page()
    visitor.goto(manager.get_by_label("Share link", exact=True).input_value())
    expect(visitor.get_by_role("heading", name="Ring road")).to_be_visible()
    expect(visitor.locator("[data-widget=shared-map][data-ready]")).to_be_attached()
    assert visitor.request.get(installation.url + pdf).status == 401
