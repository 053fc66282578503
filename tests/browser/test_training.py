"""From an organisation's own photosets to its own model's results on the map."""

from playwright.sync_api import expect

from tests.browser.steps import fill, open_method, set_up_with_a_project
from tests.specimens.photos.days import photoset

PATIENCE_MS = 180_000


def choose_files(page, files):
    payload = [{"name": name, "mimeType": "image/jpeg", "buffer": data} for name, data in files]
    page.locator("#add-files").set_input_files(payload)


def test_photosets_train_a_model_whose_reruns_reach_the_map(server, new_page):
    manager = new_page()
    manager.set_default_timeout(PATIENCE_MS)
    manager.on("dialog", lambda question: question.accept())
    set_up_with_a_project(manager, server)
    server.django("""
        from roadqa.projects.models import Project
        from tests.fixtures.roads import straight_site
        straight_site(Project.objects.get())
    """)
    sets = [photo for number in range(3) for photo in photoset(number, 3, 300 + 400 * number)]
    choose_files(manager, [*sets, *photoset(3, 1, 1700)])
    expect(manager.locator("#tray [data-photos]")).to_contain_text("4 done", timeout=PATIENCE_MS)

    watcher = manager.context.new_page()
    watcher.goto(f"{server.url}/projects/1/?quantity=mtd_mm&method=photo")
    expect(watcher.locator(".map-canvas")).to_have_attribute("data-rendered", "1")
    for key in ("ArrowRight", "Enter"):
        watcher.locator(".strip canvas").press(key)
    evidence = watcher.get_by_role("complementary")
    expect(evidence).to_contain_text("starter")

    manager.bring_to_front()
    open_method(manager, "Models")
    manager.get_by_role("link", name="Train a new version").click()
    manager.get_by_text("Advanced").click()
    fill(manager, {"Epochs": "2", "Batches in an epoch": "2"})
    manager.get_by_role("button", name="Start training").click()
    manager.get_by_role("button", name="Compare with version 0").click()
    expect(manager.get_by_role("row", name="MTD error (RMS)").first).to_be_visible(
        timeout=PATIENCE_MS
    )
    manager.get_by_role("button", name="Promote version 1").click()
    manager.get_by_role("button", name="Rerun 1 upload").click()

    watcher.bring_to_front()
    expect(evidence).to_contain_text("ersion 1", timeout=PATIENCE_MS)
    expect(evidence).not_to_contain_text("starter")
    expect(evidence).to_contain_text("indicative")
    expect(watcher.locator(".map-canvas")).to_have_attribute("data-values", "1")
