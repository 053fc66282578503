"""The map page, as a viewer sees it while others work."""

import re

import pytest
from playwright.sync_api import expect

from tests.fixtures.people import PASSWORD
from tests.fixtures.roads import north_of_start

PEOPLE = """
from roadqa.accounts.models import Organisation
from roadqa.projects.models import Project
from tests.fixtures.people import with_role
agency = Organisation.objects.create(name="Road agency", kind="agency")
for name, units in (("Ring road", "metric"), ("State route", "us")):
    project = Project.objects.create(organisation=agency, name=name, units=units)
viewer, technician = (with_role(role, project, agency) for role in ("viewer", "technician"))
Project.objects.get(pk=1).roles.create(user=viewer, role="viewer")
"""
SENDING = """
from roadqa.accounts.models import User
from roadqa.jobs.events import publish
from roadqa.projects.models import Project
from roadqa.projects.sites import create_site
from roadqa.results.submitting import submit
from roadqa.uploads.store import store_upload
from tests.fixtures.roads import straight_site
from workers.geometry.stations import Equation, Stationing
project, user = Project.objects.get(pk={project}), User.objects.get(name="Technician")
def send(name, text):
    upload, _ = store_upload(project, name, text.encode(), user)
    submit(project, user, [(upload, name)], accept_proposals=True)
"""
PATCHES = """Point,Chainage,Lane,MTD (mm),Date
P1,0+300,L1,0.8,2026-05-01
P2,1+000,R1,1.1,2026-05-01
P2 again,1+000,R1,1.1,2026-06-01
P3,1+700,R1,1.4,2026-06-01
P4,,,1.0,2026-06-01
"""


@pytest.fixture(scope="module")
def server(installation):
    installation.django(PEOPLE)
    return installation


def meanwhile(server, project, code):
    server.django(SENDING.format(project=project) + code)


def open_as_viewer(page, url):
    page.goto(url)
    page.get_by_label("Email").fill("viewer@example.org")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.keyboard.press("Enter")


def test_an_empty_project_fills_up_and_can_be_explored_without_a_reload(server, page):
    hosts = set()
    page.on("request", lambda request: hosts.add(re.sub(r".*//([^/:]+).*", r"\1", request.url)))
    drawn, panel = page.locator(".map-canvas"), page.get_by_role("complementary")
    open_as_viewer(page, f"{server.url}/projects/1/")
    expect(page.get_by_text("This project has no road yet")).to_be_visible()
    meanwhile(server, 1, "straight_site(project); publish(project.pk, 'sites')")
    expect(page.get_by_text("No results yet")).to_be_visible()
    meanwhile(server, 1, f"send('patches.csv', {PATCHES!r})")
    expect(drawn).to_have_attribute("data-rendered", "3")
    expect(drawn).to_have_attribute("data-values", "4")
    expect(page.get_by_role("link", name="1 test has no position")).to_be_visible()

    for key in ("ArrowRight", "ArrowRight", "Enter"):
        page.locator(".strip canvas").press(key)
    expect(panel).to_contain_text("2 tests here")
    panel.get_by_role("button", name="P2 again").click()
    expect(panel.get_by_role("heading", name="P2 again", exact=True)).to_be_visible()
    page.keyboard.press("Escape")
    expect(panel).to_be_hidden()
    expect(page.locator(".strip canvas")).to_be_focused()

    # A value far outside the colour scale changes the style and the tiles together.
    meanwhile(server, 1, "send('late.csv', 'Chainage,Lane,MTD (mm),BPN\\n0+600,R1,3.0,55\\n')")
    expect(drawn).to_have_attribute("data-values", "5")
    page.get_by_label("Quantity").select_option("bpn")
    expect(drawn).to_have_attribute("data-values", "1")
    page.get_by_label("Quantity").select_option("mtd_mm")
    expect(drawn).to_have_attribute("data-values", "5")

    page.get_by_role("button", name="Filters").click()
    page.get_by_label("Lane", exact=True).select_option(label="L1")
    expect(drawn).to_have_attribute("data-rendered", "1")
    page.get_by_role("button", name="Table", exact=True).click()
    page.get_by_role("row", name=re.compile(r"0\+300\.0.*0\.80 measured")).click()
    expect(page).to_have_url(re.compile(r"lane=\d+&view=table&test=\d+"))
    page.reload()
    expect(page.get_by_text("1 to 1 of 1 value")).to_be_visible()
    expect(panel.get_by_role("heading", name="P1", exact=True)).to_be_visible()
    with page.expect_download() as download:
        page.get_by_label("Download").click()
        page.get_by_role("button", name="CSV").click()
    assert len(download.value.path().read_text().splitlines()) == 2

    lon, lat = north_of_start(1700, 1.75)
    meanwhile(server, 1, f"send('swapped.csv', 'Lat,Lon,MTD (mm)\\n{lon},{lat},1.0\\n')")
    page.goto(f"{server.url}/projects/1/")
    expect(drawn).to_have_attribute("data-values", "5")

    page.goto(f"{server.url}/projects/1/?at={lat}_{lon}_19_0&mix=999")
    expect(drawn).to_have_attribute("data-rendered", "1")
    drawn.click()
    expect(panel.get_by_role("heading", name="P3", exact=True)).to_be_visible()
    assert hosts == {"127.0.0.1"}


def test_a_site_with_only_stations_is_read_from_the_strip_chart_by_keyboard(server, page):
    """The stations jump to 50+00 after 1,000 ft. The patch, 0.1 in deep, is 100 ft on."""
    stationing = "Stationing(900, 0, (Equation(304.8, 1524),))"
    patch = "Station,MTD (mm)\n51+00,2.54\n"
    meanwhile(server, 2, f"create_site(project, 'SR 1', {stationing}); send('p.csv', {patch!r})")
    open_as_viewer(page, f"{server.url}/projects/2/")
    expect(page.locator(".strip")).to_have_attribute("data-rendered", "1")
    expect(page.locator(".map-canvas")).to_be_hidden()
    page.locator(".strip canvas").press("ArrowRight")
    expect(page.locator(".strip").get_by_role("status")).to_contain_text(
        re.compile(r"0\.100 in.*51\+00\.0", re.DOTALL)
    )
    page.keyboard.press("Enter")
    expect(page.get_by_role("complementary")).to_contain_text("51+00")
