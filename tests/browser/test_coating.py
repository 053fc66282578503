"""From a dropped tray to a laboratory's own model."""

from playwright.sync_api import expect

from tests.browser.steps import open_method, set_up_with_a_project
from tests.browser.test_training import PATIENCE_MS, choose_files
from tests.coating.trays import photos


def figure(page, name):
    return page.locator(f"[data-figure='{name}'] strong")


def stones_of(page):
    address = page.locator("[data-widget=coating-review]").get_attribute("data-address")
    return page.evaluate("async (address) => (await (await fetch(address)).json()).stones", address)


def draw(page, *points):
    canvas = page.get_by_role("application")
    canvas.scroll_into_view_if_needed()
    box = canvas.bounding_box()
    for number, (x, y) in enumerate(points):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
        if number == 0:
            page.mouse.down()
    page.mouse.up()


def open_tray(page, seed):
    open_method(page, "Coating")
    page.locator("#trays").get_by_role("link", name=f"tray{seed}_light1").click()
    expect(page.get_by_role("button", name="Stone 6")).to_be_visible()


def paint(page):
    """Whole stones as bare and as coated, so that a model must come to read them otherwise."""
    page.get_by_role("radio", name="Brush").check()
    page.get_by_label("Size").fill("30")
    for film, stone in zip(("Bare stone", "Thick film"), stones_of(page), strict=False):
        page.get_by_role("radio", name=film).check()
        x, y = stone["point"]
        with page.expect_response("**/corrections/"):
            draw(page, (x - 0.03, y), (x + 0.03, y))


def test_upload_correct_confirm_paint_train_and_see_the_result_change(server, page):
    page.set_default_timeout(PATIENCE_MS)
    page.on("dialog", lambda question: question.accept())
    set_up_with_a_project(page, server)
    choose_files(page, [photo for seed in (1, 2, 3) for photo in photos(seed)])
    expect(page.locator("#tray")).to_contain_text("3 trays: 3 done", timeout=PATIENCE_MS)
    page.get_by_role("button", name="Clear this list").click()

    open_tray(page, 1)
    x, y = stones_of(page)[-1]["point"]
    page.get_by_role("radio", name="Split").check()
    draw(page, (x, y - 0.17), (x, y + 0.17))
    expect(figure(page, "corrected.stone_count")).to_have_text("7")
    page.keyboard.press("Control+z")
    expect(page.get_by_role("button", name="Stone 7")).to_be_hidden()
    page.get_by_role("button", name="Stone 6").click()
    page.get_by_role("button", name="Exclude", exact=True).click()
    expect(page.get_by_role("button", name="Stone 6: Excluded")).to_be_visible()
    page.get_by_role("button", name="Confirm").click()
    expect(figure(page, "confirmed.stone_count")).to_have_text("5")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Confirmed")
    expect(page.get_by_role("region", name="Result")).to_contain_text("starter")
    confirmed, automatic = (
        figure(page, f"{layer}.coverage").inner_text() for layer in ("confirmed", "automatic")
    )

    paint(page)
    page.get_by_role("button", name="Retrain on my strokes").click()
    expect(figure(page, "preview.coverage")).to_be_visible(timeout=PATIENCE_MS)
    for seed in (2, 3):
        open_tray(page, seed)
        paint(page)
    page.get_by_role("link", name="Train a model for all trays").click()
    page.get_by_role("button", name="Start training").click()
    page.get_by_role("link", name="See its card").click()
    page.get_by_role("button", name="Promote").click()
    page.get_by_role("button", name="Rerun 3 uploads").click()

    open_tray(page, 1)
    expect(page.get_by_role("region", name="Result")).to_contain_text(
        "version 1", timeout=PATIENCE_MS
    )
    expect(figure(page, "automatic.coverage")).not_to_have_text(automatic)
    expect(figure(page, "confirmed.coverage")).to_have_text(confirmed)
