from click.testing import CliRunner
from playwright.sync_api import expect

from roadqa.cli.send import send
from tests.fixtures.server import Server
from tests.processes.conftest import LiveProject
from tests.specimens.photos.days import photoset

PATIENCE_MS = 120_000


def test_a_days_photos_reach_the_map_and_are_not_counted_twice(tmp_path, page):
    day = tmp_path / "day"
    day.mkdir()
    for name, content in [*photoset(0, 3, 300), *photoset(1, 3, 900), ("cut.jpg", b"\xff\xd8\xff")]:
        (day / name).write_bytes(content)
    (tmp_path / "data").mkdir()
    with Server(tmp_path / "data") as server:
        live = LiveProject(server)
        live.django(
            "from tests.fixtures.roads import straight_site", "result = straight_site(project).pk"
        )
        page.context.add_cookies([{"name": "sessionid", "value": live.session, "url": server.url}])
        page.goto(f"{server.url}/projects/{live.id}/")
        page.locator("#add-files").set_input_files(sorted(day.iterdir()))

        batch = page.locator("#tray [data-photos]")
        expect(batch).to_contain_text("2 sets: 2 done", timeout=PATIENCE_MS)
        expect(batch).to_contain_text("cut.jpg is damaged")
        expect(page.locator("#tray")).to_contain_text("In which lane were these 2 tests")
        batch.get_by_role("link", name="Show on map").click()
        expect(page.locator(".in-panel .orthophoto")).to_be_visible(timeout=PATIENCE_MS)
        expect(page.locator(".in-panel .photo-view img")).to_have_count(3)

        target = ("--url", server.url, "--token", live.token, "--project", str(live.id), "--wait")
        views = sorted(map(str, day.glob("IMG_0*")), reverse=True)
        for arguments in (map(str, day.glob("IMG_*")), ["--method", "photoset", *views]):
            printed = CliRunner().invoke(send, [*arguments, *target])
            assert printed.exit_code == 0
            assert "not counted twice" in printed.output
        features = live.api.get("measurements.geojson?quantity=mtd_mm").json()["features"]
        assert [each["geometry"]["type"] for each in features] == ["Point", "Point"]
