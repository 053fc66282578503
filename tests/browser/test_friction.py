import json
import re

from playwright.sync_api import expect


def test_the_sample_from_the_command_line_to_its_regression_and_its_removal(server, page):
    done = server.command("sample", "--json")
    assert done.returncode == 0, done.stderr
    sample = json.loads(done.stdout)
    manager, technician, _ = sample["users"]
    project = f"projects/{sample['project']}"
    page.goto(f"{server.url}/{project}/friction/")
    page.get_by_label("Email").fill(manager["email"])
    page.get_by_label("Password").fill(manager["password"])
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="BPN20 is related to MTD")).to_be_visible()

    page.locator(".friction-fit .point").first.click(force=True)
    expect(page.get_by_role("link", name="Texture: sample-laser")).to_be_visible()
    pendulum = page.get_by_role("link", name="Pendulum: TP01").get_attribute("href")

    page.get_by_label("Texture from").select_option("Sand patch")
    page.get_by_label("Split by").select_option("Mix")
    expect(page.get_by_role("link", name="SMA 11")).to_be_visible()
    expect(page).to_have_url(re.compile("texture=sand_patch&by=mix"))

    retraction = server.api(technician["token"]).post(
        f"{pendulum.lstrip('/')}retract/", json={"reason": "Worn slider"}
    )
    assert retraction.is_success, retraction.text
    expect(page.locator(".friction-figures dd").first).to_have_text("35")
    expect(page.get_by_role("link", name="SMA 11")).to_be_visible()

    page.goto(f"{server.url}/{project}/settings/")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Remove the sample").click()
    page.wait_for_url("**/accounts/login/**")
    assert server.api(technician["token"]).get("projects/").status_code == 401
    page.goto(server.setup_link)
    expect(page.get_by_role("button", name="Set up RoadQA")).to_be_visible()
