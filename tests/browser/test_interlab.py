from datetime import date, timedelta
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.steps import fill
from tests.pdfs import text_of

LABORATORIES = """
from roadqa.accounts.models import Organisation
from tests.fixtures.people import make_user, signed_in

result = []
for word in ("Northern", "Eastern", "Western"):
    laboratory = Organisation.objects.create(name=f"{word} laboratory", kind="laboratory")
    laboratory.projects.create(name="Adhesion")
    owner = make_user(f"{word.lower()}-owner", laboratory, is_owner=True)
    result.append(signed_in(owner).cookies["sessionid"].value)
"""
# Each laboratory's two replicates of samples A and B.
RESULTS = {
    "Northern": (("70.25", "71"), ("60", "61")),
    "Eastern": (("74.25", "73"), ("65", "63")),
    "Western": (("44.25", "45"), ("38", "40")),
}


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def open_tab(page, name):
    page.get_by_role("navigation", name="Consortium").get_by_role("link", name=name).click()


def as_file(name, text):
    return {"name": name, "mimeType": "text/csv", "buffer": text.encode()}


def found_and_join(server, coordinator, *others):
    coordinator.goto(f"{server.url}/interlab/")
    fill(coordinator, {"Name": "Adhesion group"})
    click(coordinator, "Start a consortium")
    for page in others:
        open_tab(coordinator, "Members")
        click(coordinator, "Make a joining link")
        page.goto(coordinator.get_by_label("Joining link", exact=True).input_value())
        click(page, "Join")


def contribute(page, coverage_pct):
    table = "Aggregate,Binder,Procedure,Time (h),Coverage (%)\n"
    table += f"Granite,50/70,Rolling bottle,24,{coverage_pct}\n"
    open_tab(page, "Contribute")
    click(page, "Import a file", "link")
    page.get_by_label("File", exact=True).set_input_files(as_file("past.csv", table))
    click(page, "Preview")
    click(page, "Share with the consortium")
    expect(page.get_by_text("Withdraw all…")).to_be_visible()


def open_a_round(page):
    open_tab(page, "Rounds")
    click(page, "New round", "link")
    fill(page, {"Name": "Spring round", "Deadline": f"{date.today() + timedelta(days=9)}T17:00"})
    click(page, "Create draft")
    for sample, assigned in (("A", "72"), ("B", "62")):
        click(page, "Add a sample", "link")
        fill(page, {"Sample": sample, "Assigned value": assigned, "σ for scoring": "5"})
        click(page, "Add sample")
    click(page, "Open the round")


def send(page, samples):
    for at, replicates in enumerate(samples):
        fill(
            page.locator(".round-entry").nth(at),
            dict(zip(("Result 1", "Result 2"), replicates, strict=True)),
        )
    click(page, "Send results")
    expect(page.get_by_text("Your results are in")).to_be_visible()


def import_a_sheet(page, laboratory):
    fill(page, {"Laboratory with no account": laboratory})
    click(page, "Make a private link")
    link = page.get_by_label("Private link", exact=True).input_value()
    sheet = downloaded(page, "blank sheet").decode("utf-8-sig").replace(",,,", ",66,67,")
    page.get_by_label("Returned by").select_option(laboratory)
    page.get_by_label("Filled-in sheet").set_input_files(as_file("back.csv", sheet))
    click(page, "Import")
    expect(page.get_by_role("row", name=laboratory)).to_contain_text("Imported")
    return link


def downloaded(page, name):
    with page.expect_download() as download:
        click(page, name, "link")
    return Path(download.value.path()).read_bytes()


def test_three_laboratories_contribute_explore_and_complete_a_round(server, new_page):
    pages = {name: new_page() for name in RESULTS}
    for page, session in zip(pages.values(), server.django(LABORATORIES), strict=True):
        page.context.add_cookies([{"name": "sessionid", "value": session, "url": server.url}])
    coordinator = pages["Northern"]
    found_and_join(server, *pages.values())

    shared = dict(zip(pages.values(), (60, 70, 80), strict=True))
    for page, coverage_pct in shared.items():
        contribute(page, coverage_pct)
    for page, coverage_pct in shared.items():
        open_tab(page, "Explore")
        expect(page.locator("table.matrix")).to_contain_text("70.0 ± 10.0")
        expect(page.locator("table.matrix")).to_contain_text(f"Yours {coverage_pct}.0")

    open_a_round(coordinator)
    address, guest = coordinator.url, new_page()
    guest.goto(import_a_sheet(coordinator, "Quarry"))
    send(guest, (("68.25", "69"), ("59", "60")))
    for name, page in pages.items():
        open_tab(page, "Rounds")
        click(page, "Send results", "link")
        send(page, RESULTS[name])
    coordinator.goto(address)
    expect(coordinator.get_by_text("4 of 4 have sent results")).to_be_visible()
    coordinator.get_by_text("Close the round").click()
    click(coordinator, "Close for good")
    click(coordinator, "Report of the round", "link")
    expect(coordinator.locator("tr.bad").first).to_contain_text("44.25")
    expect(coordinator.locator("main")).not_to_contain_text("Western")

    for name, page in pages.items():
        open_tab(page, "Rounds")
        click(page, "Your report", "link")
        verdict = f"Satisfactory scores: {0 if name == 'Western' else 2} of 2."
        expect(page.get_by_text(verdict)).to_be_visible()
        for text in (page.locator("main").inner_text(), text_of(downloaded(page, "PDF"))):
            seen = [lab for lab, its in RESULTS.items() if lab in text or f"{its[0][0]};" in text]
            assert seen == [name]
        if page is not coordinator:
            assert page.goto(f"{address}report/").status == 403
    guest.goto(guest.url)
    expect(guest.get_by_text("68.25; 69")).to_be_visible()
