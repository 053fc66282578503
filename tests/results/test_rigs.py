"""A scanner's grid states neither its spacing nor its unit, so it shows what a rig settles."""

import pytest

from roadqa.results.models import Rig
from tests.fixtures.people import api_as, signed_in
from tests.fixtures.results import wavy_scan

GRID = {"spacing_mm": 0.5, "unit": "mm"}


@pytest.fixture
def api(project, technician):
    client = api_as(technician)

    def call(method, path, body=None):
        return getattr(client, method)(f"/api/v1/projects/{project.pk}/{path}", body, format="json")

    return call


def another_scan(lines):
    return "\n".join(wavy_scan().splitlines()[:lines])


def test_a_saved_rig_answers_for_the_next_file_like_it(send, api):
    first = send("first.csv", wavy_scan(), method="scan", settings=GRID)
    saved = api("post", f"submissions/{first.pk}/rig/", {"name": "Bench scanner"})
    assert saved.json()["settings"].items() >= GRID.items()
    second = send("second.csv", another_scan(38), method="scan")
    assert second.rig.name == "Bench scanner"
    assert second.result["values"]["mpd_mm"] == pytest.approx(1, abs=0.03)


def test_nothing_is_guessed_between_two_rigs_but_the_instrument_names_one(send, api):
    for lines, name, unit in [(40, "Bench scanner", "mm"), (39, "Field scanner", "um")]:
        sent = send(
            f"{name}.csv", another_scan(lines), method="scan", settings=GRID | {"unit": unit}
        )
        api("post", f"submissions/{sent.pk}/rig/", {"name": name})
    assert send("unsaid.csv", another_scan(38), method="scan").rig is None
    said = {"instrument": "bench SCANNER"}
    assert send("said.csv", another_scan(37), method="scan", details=said).result


def test_choosing_a_rig_replaces_what_was_typed_and_deleting_it_changes_nothing(
    send, api, run_jobs
):
    scan = send("scan.csv", wavy_scan(), method="scan", settings=GRID | {"unit": "um"})
    rig = api("post", "rigs/", {"method": "scan", "name": "Scanner", "settings": GRID}).json()
    assert api("put", f"submissions/{scan.pk}/rig/", {"rig": rig["id"]}).status_code == 204
    api("delete", f"rigs/{rig['id']}/")
    run_jobs()
    scan.refresh_from_db()
    assert scan.result["values"]["mpd_mm"] == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"method": "road", "name": "A"}, "Rigs are for"),
        ({"method": "scan", "name": "A", "settings": {"spike_factor": 6}}, "does not hold"),
        ({"method": "scan", "name": "A", "settings": {"spacing_mm": -1}}, "spacing_mm"),
        ({"method": "scan", "name": "TAKEN"}, "Another rig has this name"),
    ],
)
def test_a_bad_rig_is_refused_with_the_cause(api, body, cause):
    api("post", "rigs/", {"method": "scan", "name": "Taken"})
    answer = api("post", "rigs/", body)
    assert answer.status_code == 400
    assert cause in answer.content.decode()


def test_an_outsider_sees_only_the_rigs_of_their_project(project, stranger):
    project.roles.create(user=stranger, role="technician")
    rigs = Rig.objects.filter(organisation=project.organisation)
    shared = {"organisation": project.organisation, "method": "scan"}
    ours = rigs.create(name="Ours", made_in=project, **shared)
    rigs.create(name="Elsewhere", **shared)
    client, address = signed_in(stranger), f"/projects/{project.pk}/settings/rigs/"
    page = client.get(address).text
    assert "Ours" in page
    assert "Elsewhere" not in page
    assert client.post(f"{address}{ours.pk}/delete/").status_code == 403


def test_the_form_adds_and_edits(project, technician):
    client, address = signed_in(technician), f"/projects/{project.pk}/settings/rigs/"
    client.post(f"{address}new/scan/", {"name": "Scanner", **GRID})
    rig = Rig.objects.get()
    client.post(f"{address}{rig.pk}/", {"name": "Scanner", "spacing_mm": 0.25})
    assert (rig.settings, Rig.objects.get().settings) == (GRID, {"spacing_mm": 0.25})


def test_a_us_project_types_and_lists_a_robot_in_inches(project, manager):
    project.units = "us"
    project.save()
    client, rigs = signed_in(manager), f"/projects/{project.pk}/settings/rigs/"
    client.post(f"{rigs}new/survey/", {"name": "Rover", "wheelbase_m": "25"})
    assert Rig.objects.get().settings == {"wheelbase_m": 0.635}
    assert "<dt>Wheelbase (in)</dt><dd>25</dd>" in client.get(rigs).text
