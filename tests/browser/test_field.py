import io

import pytest
from PIL import Image, ImageFilter
from playwright.sync_api import expect

from tests.browser.phone import Phone
from tests.browser.steps import fill
from tests.fixtures.live import LiveProject
from tests.fixtures.roads import north_of_start
from tests.fixtures.server import wait_until
from tests.specimens.photos.days import photoset

ROAD = """
from roadqa.projects.models import TestPoint
from roadqa.projects.placing import settle
from roadqa.surveys.stacks import start_stack
from tests.fixtures.roads import straight_site
site = straight_site(project)
start_stack(site, "overlay")
for name, station_m in (("TP-1", 300), ("TP-2", 900)):
    point = TestPoint(project=project, name=name, source="chainage", site=site)
    point.station_m, point.offset_m = station_m, 1.7
    settle(point, [site])
    point.save()
    result = point.pk
"""
STORED = """async () => {
  const opened = await new Promise(done => indexedDB.open("roadqa-field").onsuccess = done);
  const count = name => new Promise(done => opened.target.result.transaction(name)
    .objectStore(name).count().onsuccess = event => done(event.target.result));
  return Promise.all(["desks", "entries", "photos"].map(count));
}"""


def test_tests_made_with_no_signal_reach_the_map_once(browser, installation, tmp_path):
    live, views = LiveProject(installation), [jpeg for _, jpeg in photoset(0, 5)]
    doomed_point = live.django(ROAD)
    phone = Phone(browser, tmp_path, live)
    phone.aim_at(blurred(views[0]))
    phone.switch_on(offline=False)
    try:
        get_ready(phone)
        phone.context.set_offline(True)
        take_readings(phone)
        take_photos(phone, views)
        start_a_layer(phone)
        phone.context.close()
        phone.switch_on(offline=True)
        end_the_layer(phone)
        live.api.delete(f"test-points/{doomed_point}/").raise_for_status()
        reconnect(phone)
        correct_the_refused_one(phone)
        find_each_once(live)
        sign_out(phone)
    finally:
        phone.context.close()
    assert phone.errors == []


def blurred(jpeg):
    saved = io.BytesIO()
    Image.open(io.BytesIO(jpeg)).filter(ImageFilter.GaussianBlur(2.2)).save(saved, "JPEG")
    return saved.getvalue()


def get_ready(phone):
    phone.sign_in()
    phone.stand(250, accuracy_m=5)
    phone.page.goto(phone.live.url("tests/"))
    phone.page.get_by_role("link", name="Field", exact=True).tap()
    expect(phone.part("chainage")).to_have_text("0+250")
    expect(phone.part("accuracy")).to_have_text("GPS ±5 m")
    expect(phone.part("beside")).to_have_text("A1 · 1.7 m right")
    expect(phone.part("next")).to_contain_text("Next: TP-150 m north, up-chainage")
    phone.page.wait_for_function("() => navigator.serviceWorker.controller")
    devtools = phone.context.new_cdp_session(phone.page)
    assert devtools.send("Page.getInstallabilityErrors")["installabilityErrors"] == []


def take_readings(phone):
    phone.stand(250)
    expect(phone.part("beside")).to_have_text("A1 · 1.7 m right · R1")
    diameters = {f"Diameter {n} (mm)": mm for n, mm in enumerate(["198", "202", "200,0"], 1)}
    fill(phone.page, {"Sand volume (mL)": "25", **diameters, "Diameter 4 (mm)": "200"})
    expect(phone.part("form")).to_contain_text("MTD 0.80 mm")
    phone.press("Save at 0+250.0")
    expect(phone.part("unsent")).to_have_text("1 not sent")

    phone.stand(899)
    phone.open_tab("Pendulum")
    expect(phone.part("next-name")).to_have_text("Next: TP-2")
    phone.press("I am there")
    fill(phone.page, {f"Swing {n}": bpn for n, bpn in enumerate(["66", "60", "61", "60", "59"], 1)})
    expect(phone.part("form")).to_contain_text("The swings run from 59 to 66. Swing again")
    expect(phone.page.get_by_role("button", name="Save at TP-2")).to_be_disabled()
    fill(phone.page, {"Swing 6": "60", "Wet surface (°C)": "27.5"})
    expect(phone.part("form")).to_contain_text("BPN 60.0 · BPN20 62.5")
    phone.press("Save at TP-2")
    expect(phone.part("unsent")).to_have_text("2 not sent")


def take_photos(phone, views):
    phone.stand(500)
    phone.open_tab("Photos")
    phone.press("Take photo 1 of 5")
    expect(phone.part("form")).to_contain_text("This photo is blurred")
    for number, jpeg in enumerate(views, 1):
        phone.aim_at(jpeg)
        phone.page.reload()
        phone.press(f"Take photo {number} of 5")
        expect(phone.page.locator(".views .done")).to_have_count(number)
        phone.stand(500 + 20 * number)
    phone.press("Save at 0+500.0")
    expect(phone.part("unsent")).to_have_text("3 not sent")


def start_a_layer(phone):
    phone.open_tab("Layer")
    phone.page.get_by_role("combobox", name="Layer").select_option("Surface course")
    phone.page.get_by_role("checkbox", name="R1").check()
    expect(phone.part("chainage")).to_have_text("0+600.0")
    phone.press("Starts here")
    expect(phone.part("form")).to_contain_text("Started at 0+600.0")
    phone.context.set_geolocation(None)
    expect(phone.part("chainage")).to_have_text("No position")


def end_the_layer(phone):
    phone.page.goto(phone.live.url("field/#extent"))
    expect(phone.part("away")).to_be_visible()
    phone.press("Type chainage")
    fill(phone.page, {"Chainage": "720"})
    phone.press("Use it")
    phone.press("Ends here")
    expect(phone.part("unsent")).to_have_text("4 not sent")
    phone.open_tab("Entries")


def reconnect(phone):
    """The session has expired, the first answer is lost on its way back, and two tabs are open."""
    lost = []

    def lose_an_answer(route):
        if route.request.method != "POST" or lost:
            return route.continue_()
        lost.append(route.fetch().status)
        return route.abort()

    phone.context.clear_cookies()
    phone.context.set_offline(False)
    expect(phone.part("warnings")).to_contain_text("You are signed out. Go on recording")
    expect(phone.part("unsent")).to_have_text("4 not sent")
    phone.sign_in()
    phone.page.route("**/field/entries/", lose_an_answer)
    phone.press("Send now")
    expect(phone.part("away")).to_be_visible()
    assert lost == [201]
    with phone.context.new_page() as second:
        second.goto(phone.live.url("field/"))
        phone.page.reload()
        expect(second.locator("[data-part=unsent]")).to_have_text("1 not sent")


def correct_the_refused_one(phone):
    expect(phone.page.get_by_role("list", name="Not sent")).to_contain_text("TP-2 has been removed")
    phone.press("Correct")
    phone.press("Type chainage")
    fill(phone.page, {"Chainage": "0+900", "Offset (m)": "1.7"})
    phone.part("side").select_option("Left")
    phone.press("Use it")
    phone.press("Save at 0+900.0")
    expect(phone.part("unsent")).to_have_text("All sent")
    phone.open_tab("Entries")
    expect(phone.page.get_by_role("list", name="Sent").get_by_role("listitem")).to_have_count(4)


def find_each_once(live):
    def mapped(quantity):
        features = live.api.get(f"measurements.geojson?quantity={quantity}").json()["features"]
        return [(each["properties"]["value"], each["geometry"]["coordinates"]) for each in features]

    def at(distance_m, offset_m):
        return pytest.approx(north_of_start(distance_m, offset_m), abs=1e-6)

    # The photos are of waves whose MPD is 1 mm.
    assert wait_until(lambda: mapped("mpd_mm"), 120) == [(pytest.approx(1, abs=0.1), at(500, 1.7))]
    assert mapped("bpn20") == [(pytest.approx(62.5), at(900, -1.7))]
    patch, from_photos = sorted(mapped("mtd_mm"), key=lambda found: found[1][1])
    assert patch == (pytest.approx(0.7958, abs=1e-4), at(250, 1.7))
    assert from_photos[1] == at(500, 1.7)
    (record,) = live.api.get("paving/").json()["results"]
    assert (record["from_m"], record["to_m"]) == pytest.approx((600, 720), abs=0.01)


def sign_out(phone):
    assert phone.page.evaluate(STORED) == [1, 0, 0]
    phone.page.goto(f"{phone.live.server.url}/accounts/logout/")
    phone.page.get_by_role("main").get_by_role("button", name="Sign out").tap()
    phone.page.wait_for_url("**/accounts/login/")
    phone.page.goto(phone.live.url("field/"))
    expect(phone.part("warnings")).to_have_text("You are signed out. Sign in")
    assert "Ring road" not in phone.page.content()
    assert phone.page.evaluate(STORED) == [0, 0, 0]
