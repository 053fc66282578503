import subprocess
import sys

import httpx
from playwright.sync_api import expect

from tests.cli.bench.hardware import tray
from tests.fixtures.live import LiveProject
from tests.fixtures.server import wait_until


def test_a_tray_tested_while_the_server_is_away_arrives_once(installation, new_page, tmp_path):
    live = LiveProject(installation)
    installation.stop()
    tray().save(tmp_path)
    options = {"--url": installation.url, "--token": live.token, "--project": live.id, "--port": 0}
    options |= {"--camera": tmp_path, "--gpio": "5,6,13,19", "--outbox": tmp_path / "outbox"}
    command = [sys.executable, "-m", "roadqa", "station", *(f"{k}={v}" for k, v in options.items())]
    environment = installation.environment | {"GPIOZERO_PIN_FACTORY": "mock"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as station:
        try:
            address = station.stdout.readline().split()[-1]
            page = new_page(viewport={"width": 800, "height": 480}, has_touch=True)
            page.goto(address)
            page.get_by_label("Sample").fill("Łódź <b>")
            page.get_by_label("Operator").fill("Bench technician")
            page.get_by_label("U-Net").tap()
            page.get_by_role("button", name="Start test").tap()
            expect(page.locator("#figures")).to_contain_text(f"Stones{tray().stone_count}")
            expect(page.get_by_role("status")).to_contain_text("1 test not sent yet")
            assert httpx.post(f"{address}shut-down", data={}).status_code == 403
            page.get_by_role("button", name="New test").tap()

            installation.start()
            expect(page.get_by_role("status")).to_have_text("All tests are sent.")
            page.get_by_role("button", name="Shut down").tap()
            page.get_by_role("button", name="Yes, shut down").tap()
            expect(page.get_by_role("heading", name="The station is off")).to_be_visible()
            assert station.wait(60) == 0
        finally:
            station.kill()
    (test,) = wait_until(lambda: live.api.get("tests/").json()["results"])
    assert (test["method"], test["operator"]) == ("coating", "Bench technician")
    assert test["name"].startswith("Łódź")
