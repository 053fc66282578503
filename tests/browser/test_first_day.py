"""A new installation, real files, and a second person watching."""

import re

from playwright.sync_api import expect

from tests.browser.steps import accept_invitation, drop, invite_viewer, set_up_with_a_project
from tests.outside_data import outside


def test_a_viewer_sees_a_dropped_profile_without_a_reload(server, new_page):
    road = outside("roads/m3/M3_RS-CL.tg.xml")
    profile = outside("profiles/captif/station_0.dat")
    administrator, viewer = new_page(), new_page()
    set_up_with_a_project(administrator, server)
    accept_invitation(viewer, invite_viewer(administrator, server))
    expect(viewer.get_by_text("This project has no road yet")).to_be_visible()
    viewer.evaluate("window.neverReloaded = true")

    administrator.goto(f"{server.url}/projects/1/", wait_until="networkidle")
    tray = administrator.locator("#tray")
    drop(administrator, road)
    expect(tray).to_contain_text("1,266.2")
    drop(administrator, profile)
    expect(viewer.locator(".map-canvas")).to_have_attribute("data-rendered", re.compile("[1-9]"))

    tray.get_by_role("button", name="spike factor 6").click()
    expect(tray).not_to_contain_text("3.38")
    for key in ("ArrowRight", "Enter"):
        viewer.locator(".strip canvas").press(key)
    # The instrument's makers give 3.277751 mm.
    expect(viewer.get_by_role("complementary")).to_contain_text("3.28")
    expect(viewer.get_by_role("complementary")).to_contain_text("M3_RS - CL")
    assert viewer.evaluate("window.neverReloaded")
