from playwright.sync_api import expect

from tests.browser.steps import accept_invitation, invite_viewer, set_up_with_a_project


def test_from_set_up_to_a_viewer_of_another_organisation(server, new_page):
    manager = new_page(timezone_id="Pacific/Auckland")
    set_up_with_a_project(manager, server)
    manager.goto(f"{server.url}/projects/1/settings/")
    expect(manager.get_by_label("Time zone")).to_have_value("Pacific/Auckland")

    link = invite_viewer(manager, server)
    # Reloading must not send the form again, which would replace the link just copied.
    expect(manager.locator(".shown-once")).to_be_focused()
    manager.reload()
    expect(manager.get_by_label("Invitation link")).to_have_count(0)

    viewer = new_page(viewport={"width": 390, "height": 760})
    accept_invitation(viewer, link)
    viewer.goto(server.url)
    expect(viewer.get_by_role("link", name="Ring road")).to_contain_text("Viewer")

    manager.reload()
    expect(manager.get_by_text("viewer@example.org · Paving contractor")).to_be_visible()
    assert new_page().goto(link).status == 404
    assert new_page().goto(server.setup_link).status == 404
