"""What people do in more than one story."""

from tests.fixtures.people import PASSWORD


def fill(page, answers):
    for label, answer in answers.items():
        page.get_by_label(label, exact=True).fill(answer)


def set_up_with_a_project(page, server):
    page.goto(server.setup_link)
    fill(page, {"Your name": "Administrator", "Email": "administrator@example.org"})
    fill(page, {"Password": PASSWORD, "Your organisation": "Road agency"})
    page.get_by_role("button", name="Set up RoadQA").click()
    page.get_by_role("link", name="New project").click()
    fill(page, {"Name": "Ring road"})
    page.get_by_role("button", name="Create project").click()
    page.wait_for_url("**/projects/1/*")


def invite_viewer(page, server):
    page.goto(f"{server.url}/projects/1/settings/people/")
    fill(page, {"Email": "viewer@example.org"})
    page.get_by_role("button", name="Add to project").click()
    return page.get_by_label("Invitation link").input_value()


def accept_invitation(page, link):
    page.goto(link)
    fill(page, {"Your name": "Site agent", "Password": PASSWORD})
    fill(page, {"Your organisation": "Paving contractor"})
    page.get_by_label("Kind of organisation").select_option("Contractor")
    page.get_by_role("button", name="Create account and accept").click()
    page.wait_for_url("**/projects/1/*")


def open_method(page, name):
    page.get_by_role("navigation", name="Project").get_by_text("Methods").click()
    page.get_by_role("navigation", name="Project").get_by_role("link", name=name).click()


def drop(page, *paths):
    """Drags files or folders onto the page, as the desktop would."""
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    desktop = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        desktop.send("Input.dispatchDragEvent", {"type": step, "x": 99, "y": 300, "data": data})
