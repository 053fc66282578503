"""Upload two drives, label one, train, and see the other classified on the map."""

from playwright.sync_api import expect

from tests.browser.steps import fill, open_method, set_up_with_a_project
from tests.drives import roads

PATIENCE_MS = 180_000
CAPTIONS_PX = 84


def test_one_labelled_drive_classifies_the_other(server, new_page):
    page = new_page()
    page.set_default_timeout(PATIENCE_MS)
    page.on("dialog", lambda question: question.accept())
    set_up_with_a_project(page, server)
    server.django("""
        from roadqa.projects.models import Project
        from tests.fixtures.roads import straight_site
        straight_site(Project.objects.get())
    """)
    open_method(page, "Tyre noise")
    files = (roads.pair(0) | roads.pair(1)).items()
    payload = [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files]
    page.locator("#add-files").set_input_files(payload)
    expect(page.locator("#drives").get_by_text("dBFS(A)")).to_have_count(2, timeout=PATIENCE_MS)

    page.locator("#drives").get_by_role("link", name="drive 0.wav").click()
    sections = page.locator("[data-part=sections] tr")
    for index, name in enumerate(roads.NAMES):
        sections.nth(index).get_by_role("button").click()
        fill(page, {"New class": name})
        page.get_by_role("button", name="Add and label").click()
        expect(sections.nth(index)).to_contain_text(name)
    joint_s = float(roads.driven().time_at(roads.JOINT_M - roads.FROM_M))
    played = page.locator("audio").evaluate_handle("sound => sound")
    for _ in range(100):
        if played.evaluate("(sound, s) => sound.readyState > 1 && sound.currentTime > s", joint_s):
            break
        page.wait_for_timeout(100)
    else:
        raise AssertionError("A click on the second section did not play it.")

    plot = page.locator(".drive-plot")
    plot.drag_to(plot, source_position={"x": 500, "y": 120}, target_position={"x": 440, "y": 120})
    dragged_s = 60 * roads.driven().duration_s / (plot.bounding_box()["width"] - CAPTIONS_PX)
    assert abs(float(page.get_by_label("Track's offset (s)").input_value()) - dragged_s) < 0.2

    page.get_by_role("link", name="Train on them").click()
    page.get_by_text("Advanced").click()
    fill(page, {"Epochs": "3", "Batches in an epoch": "15"})
    page.get_by_role("button", name="Start training").click()
    page.get_by_role("link", name="See its card").click()
    page.get_by_role("button", name="Promote version 1").click()
    page.get_by_role("button", name="Rerun 2 uploads").click()

    open_method(page, "Tyre noise")
    page.locator("#drives").get_by_role("link", name="drive 1.wav").click()
    for index, name in enumerate(roads.NAMES):
        expect(sections.nth(index)).to_contain_text(name, timeout=PATIENCE_MS)
        expect(page.locator("[data-part=legend]")).to_contain_text(name, timeout=PATIENCE_MS)

    page.goto(f"{server.url}/projects/1/?quantity=surface_class")
    expect(page.locator(".map-canvas")).not_to_have_attribute("data-rendered", "0")
    for name in roads.NAMES:
        expect(page.locator(".map-legend")).to_contain_text(name, timeout=PATIENCE_MS)
