import pytest
from playwright.sync_api import expect

from roadqa.cli.sending.transfer import CHUNK_BYTES
from tests.browser import steps
from tests.fixtures.live import LiveProject
from tests.fixtures.results import sine_profile
from tests.workspace.roads.files import design

SAND = "Point,D1 (mm),D2 (mm)\nP{},200,200\n"


@pytest.fixture
def live(installation, page):
    live = LiveProject(installation)
    live.sign_in(page.context)
    page.goto(live.url("files/"), wait_until="networkidle")
    return live


@pytest.fixture
def drop(page, tmp_path_factory):
    """Drags a folder of these files onto the page, as the desktop would."""

    def drop_folder(files):
        folder = tmp_path_factory.mktemp("dropped")
        for name, text in files.items():
            (folder / name).write_text(text)
        steps.drop(page, folder)

    return drop_folder


def card(page, name):
    return page.locator("#tray li", has=page.get_by_text(name, exact=True))


def sparse_file(path, size):
    with path.open("wb") as file:
        file.truncate(size)
    return path


def test_a_dropped_run_is_analysed_placed_and_counted_once(page, live, drop):
    live.django("from tests.fixtures.roads import straight_site", "straight_site(project)")
    run = sine_profile(2, 1.0).decode()
    drop({"run.csv": run})
    expect(card(page, "run.csv")).to_contain_text("measured")
    page.get_by_label("Start chainage").fill("1+200")
    page.locator("#tray").get_by_label("Lane").select_option(label="L1 (down-chainage)")
    expect(page.get_by_label("Driven")).to_have_value("decreasing")
    page.get_by_role("button", name="Place it").click()
    expect(card(page, "run.csv")).to_contain_text("A1 from 1+200.0, down-chainage, L1")
    expect(page.locator("#file-list")).to_contain_text("A1 from 1+200.0")
    drop({"copy.csv": run})
    expect(page.locator("#tray")).to_contain_text("copy.csv is already here")


def test_columns_are_confirmed_once_and_one_answer_serves_the_drop(page, live, drop):
    drop({f"sand{number}.csv": SAND.format(number) for number in (1, 2, 3)})
    expect(page.locator(".tray-toggle")).to_have_text("3 to answer")
    page.reload()
    card(page, "sand1.csv").get_by_role("button", name="Check the columns").click()
    expect(page.get_by_label("D1 (mm)")).to_have_value("diameter")
    page.get_by_role("button", name="Confirm columns").click()
    card(page, "sand1.csv").get_by_label("Sand volume").fill("25")
    card(page, "sand1.csv").get_by_role("button", name="Analyse").click()
    expect(card(page, "sand2.csv").get_by_label("Sand volume")).to_have_value("25")
    card(page, "sand2.csv").get_by_role("button", name="Same for both files").click()
    expect(page.locator(".tray-toggle")).to_have_text("3 done")
    expect(card(page, "sand3.csv")).to_contain_text("0.80 mm")


def test_bad_files_get_cause_and_remedy_while_a_good_one_goes_on(page, live, drop):
    good = sine_profile(2).decode()
    cut = design("A1")[:-60]
    drop({"empty.csv": "", "cut.xml": cut, "notes.txt": "hello", "good.csv": good})
    expect(card(page, "good.csv")).to_contain_text("measured")
    expect(card(page, "empty.csv")).to_contain_text("is empty. Export or copy it again")
    expect(card(page, "cut.xml")).to_contain_text("Export")
    expect(card(page, "notes.txt")).to_contain_text("Check that it is the right file")
    expect(card(page, "notes.txt").get_by_label("Read it as")).to_be_visible()
    assert live.api.get("uploads/").json()["count"] == 4
    page.goto(live.url("tests/"))
    expect(page.locator("#tray .tray-toggle")).to_have_attribute("aria-expanded", "false")


def test_an_oversized_file_is_refused_with_no_request(page, live, tmp_path):
    requests = []
    page.on("request", lambda request: requests.append(request.method))
    page.set_input_files("#add-files", sparse_file(tmp_path / "huge.csv", 3 * 1024**3))
    expect(card(page, "huge.csv")).to_contain_text("is 3.00 GB, and a file may be at most 2 GB")
    assert set(requests) <= {"GET"}


def test_an_upload_outlasts_a_reload_and_a_restart(page, live, tmp_path):
    path, offsets, held = sparse_file(tmp_path / "long.bin", 3 * CHUNK_BYTES), [], []

    def hold_each_chunk_once(route):
        offset = int(route.request.headers.get("upload-offset", 0)) // CHUNK_BYTES
        if route.request.method == "PATCH":
            offsets.append(offset)
        return held.append(route) if offset and offsets.count(offset) == 1 else route.continue_()

    def wait_for_held(count):
        while len(held) < count:
            page.wait_for_timeout(50)

    page.route("**/tus/*", hold_each_chunk_once)
    page.on("dialog", lambda warning: warning.accept())
    page.set_input_files("#add-files", path)
    wait_for_held(1)
    page.reload()
    expect(page.locator("#tray")).to_contain_text("Not sent in full: long.bin")
    page.set_input_files("#add-files", path)
    wait_for_held(2)
    live.server.kill()
    held[1].continue_()
    expect(card(page, "long.bin")).to_contain_text("Reconnecting")
    live.server.start()
    expect(card(page, "long.bin").get_by_role("link", name="long.bin")).to_be_visible()
    assert offsets == [0, 1, 1, 2, 2]
    assert live.api.get("uploads/").json()["results"][0]["size"] == 3 * CHUNK_BYTES
