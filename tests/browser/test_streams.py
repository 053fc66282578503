"""A phone records a drive, loses its signal and is reloaded, while the office watches."""

import io

import pytest
import soundfile
from playwright.sync_api import expect

from tests.fixtures.browser import LOOPBACK_ONLY, chromium_path, note_errors
from tests.fixtures.live import LiveProject
from tests.fixtures.roads import north_of_start
from tests.fixtures.server import wait_until

FAKE_MICROPHONE = "--use-fake-device-for-media-stream"


@pytest.fixture
def phone(browser):
    chromium = browser.browser_type.launch(
        executable_path=chromium_path(), args=[LOOPBACK_ONLY, FAKE_MICROPHONE]
    )
    context = chromium.new_context(
        viewport={"width": 390, "height": 844}, permissions=["microphone", "geolocation"]
    )
    note_errors(context, errors := [])
    yield context
    chromium.close()
    assert errors == []


def test_a_phone_s_drive_outlasts_a_lost_signal_and_a_closed_stream(installation, phone, page):
    live = LiveProject(installation)
    live.sign_in(phone)
    live.sign_in(page.context)
    page.goto(live.url("live/"))
    expect(page.get_by_text("Nothing is streaming")).to_be_visible()
    lon, lat = north_of_start(100)
    phone.set_geolocation({"longitude": lon, "latitude": lat, "accuracy": 4})
    recorder = phone.new_page()
    recorder.on("dialog", lambda dialog: dialog.accept())
    recorder.goto(live.url("live/microphone/"))
    recorder.get_by_label("Name").fill("North lane")
    recorder.get_by_role("button", name="Start recording").click()
    expect(recorder.locator("[data-part=processing]")).to_have_text("Off")
    expect(recorder.locator("[data-part=position]")).to_have_text("Within 4 m")
    card = page.get_by_role("region", name="North lane")
    expect(card).to_contain_text("dBFS(A)")
    expect(card).to_contain_text("Provisional")

    phone.route("**/api/**", lambda route: route.abort())
    expect(recorder.locator("[data-part=unsent]")).to_contain_text("It waits on this phone")
    page.once("dialog", lambda dialog: dialog.accept())
    card.get_by_role("button", name="Close and analyse").click()
    expect(card).to_have_count(0)
    recorder.get_by_role("button", name="Stop and analyse").click()
    expect(recorder.locator("[data-part=recorded]")).to_contain_text("Once it is sent")
    recorded_frames = recorder.evaluate(
        LAST_FRAME, f"roadqa-sound-{recorder.locator('[data-owner]').get_attribute('data-owner')}"
    )
    recorder.reload()
    expect(recorder.locator("[data-part=unsent]")).to_contain_text("It waits on this phone")
    phone.unroute("**/api/**")
    expect(recorder.locator("[data-part=unsent]")).to_have_text("Nothing")

    expect(page.get_by_role("link", name="North lane")).to_have_count(2)
    uploads = wait_until(lambda: live.api.get("uploads/?name=North lane.wav").json()["results"])
    files = [live.api.get(f"uploads/{upload['id']}/file").content for upload in uploads]
    assert sum(soundfile.info(io.BytesIO(file)).frames for file in files) == recorded_frames


LAST_FRAME = """name => new Promise((resolve) => {
  indexedDB.open(name).onsuccess = ({ target }) => {
    const waiting = target.result.transaction("items").objectStore("items").getAll();
    waiting.onsuccess = () => resolve(waiting.result.at(-1).frame);
  };
})"""
