from playwright.sync_api import expect

from tests.fixtures.people import PASSWORD


def fill(page, answers):
    for label, answer in answers.items():
        page.get_by_label(label, exact=True).fill(answer)


def test_from_set_up_to_a_viewer_of_another_organisation(server, new_page):
    manager = new_page(timezone_id="Pacific/Auckland")
    manager.goto(server.setup_link)
    fill(manager, {"Your name": "Administrator", "Email": "administrator@example.org"})
    fill(manager, {"Password": PASSWORD, "Your organisation": "Road agency"})
    manager.get_by_role("button", name="Set up RoadQA").click()

    manager.get_by_role("link", name="New project").click()
    expect(manager.get_by_label("Time zone")).to_have_value("Pacific/Auckland")
    fill(manager, {"Name": "Ring road"})
    manager.get_by_role("button", name="Create project").click()
    manager.wait_for_url("**/projects/1/")

    manager.goto(f"{server.url}/projects/1/settings/people/")
    fill(manager, {"Email": "viewer@example.org"})
    manager.get_by_role("button", name="Add to project").click()
    link = manager.get_by_label("Invitation link").input_value()
    # Reloading must not send the form again, which would replace the link just copied.
    expect(manager.locator(".shown-once")).to_be_focused()
    manager.reload()
    expect(manager.get_by_label("Invitation link")).to_have_count(0)

    viewer = new_page(viewport={"width": 390, "height": 760})
    viewer.goto(link)
    fill(viewer, {"Your name": "Site agent", "Password": PASSWORD})
    fill(viewer, {"Your organisation": "Paving contractor"})
    viewer.get_by_label("Kind of organisation").select_option("Contractor")
    viewer.get_by_role("button", name="Create account and accept").click()
    viewer.wait_for_url("**/projects/1/")
    viewer.goto(server.url)
    expect(viewer.get_by_role("link", name="Ring road")).to_contain_text("Viewer")

    manager.reload()
    expect(manager.get_by_text("viewer@example.org · Paving contractor")).to_be_visible()
    assert new_page().goto(link).status == 404
    assert new_page().goto(server.setup_link).status == 404
