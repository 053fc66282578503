import json

import numpy as np
import pytest

from roadqa.projects.models import Project
from roadqa.projects.sites import create_site
from roadqa.results.editing import edit_tests, move_tests, retract_tests
from roadqa.results.models import Analysis
from roadqa.results.records import along
from tests.fixtures.people import api_as, signed_in
from tests.fixtures.results import sine_profile, wavy_scan
from tests.fixtures.roads import straight_site
from tests.results.records.reading import address, api_address, words
from workers.geometry.stations import Equation, Stationing

SHEET = (
    "Point,Chainage,Lane,Date,Operator,Volume (mL),D1,D2,D3,D4,"
    "Swing 1,Swing 2,Swing 3,Swing 4,Swing 5,Temp (°C)\n"
    "P1,0+500,R1,2026-05-14,<b>Crew</b>,50,240,245,238,242,60,61,62,61,61,10\n"
)
DOWN_FROM_1000 = {"station": "1+000", "direction": "decreasing"}


@pytest.mark.parametrize("part", ["", "panel/"])
def test_a_reading_shows_its_working_and_place(project, site, send, viewer, part):
    test = send("sheet.csv", SHEET).tests.get()
    response = signed_in(viewer).get(address(test, part))
    for expected in (
        *("MTD 1.09 mm measured", "240, 245, 238, 242 mm", "Their mean, D 241.25 mm"),
        *("61.0 − 3.0 for temperature = 58.0", "Chainage 0+500.0 Lane R1", "14 May 2026"),
    ):
        assert expected in words(response)
    assert "&lt;b&gt;Crew" in response.text
    assert "Retract" not in words(response)


def test_a_us_project_shows_its_own_units(project, site, send, viewer):
    test = send("sheet.csv", SHEET).tests.get()
    Project.objects.update(units="us")
    shown = words(signed_in(viewer).get(address(test)))
    for expected in ("MTD 0.043 in", "Wet surface 50 °F", "Chainage 16+40.4"):
        assert expected in shown


def test_a_profile_shows_its_conversion_and_provenance(project, site, send, viewer):
    submission = send("run.csv", sine_profile(20), details=DOWN_FROM_1000)
    shown = words(signed_in(viewer).get(address(submission.tests.get())))
    assert "MTD: 0.2 mm + 0.8·MPD (ASTM E1845)" in shown
    assert "Chainage 1+000.0 to 0+980.0" in shown
    assert submission.files.get().upload.sha256 in shown
    assert "Kind of measurement continuous inferred" in shown


def test_a_scan_lists_every_parameter(project, send, viewer):
    settings = {"spacing_mm": 0.5, "unit": "mm"}
    test = send("patch.csv", wavy_scan(), method="scan", settings=settings).tests.get()
    shown = words(signed_in(viewer).get(address(test, "panel/")))
    for name in ("MPD", "MTD", "f8", "Sa", "Sq", "Ssk", "Sku"):
        assert name in shown
    assert "needs no position" in shown
    straight_site(project)
    assert "no position yet" in words(signed_in(viewer).get(address(test, "panel/")))


def test_provenance_holds_only_the_settings_that_bear_on_the_test(project, site, send, viewer):
    def labels(name, sheet):
        test = send(name, sheet, settings={"volume_ml": 25}).tests.get()
        page = signed_in(viewer).get(address(test))
        return {setting.label for setting in page.context["settings"]}

    sand = {"Sand volume (mL)"}
    pendulum = {"Swings in a test", "Pendulum temperature corrections"}
    patch = "Point,D1 (mm),D2 (mm),D3 (mm),D4 (mm)\nA,200,200,200,200\n"
    swings = "Point,Swing 1,Swing 2,Swing 3,Swing 4,Swing 5,Temp (°C)\nB,60,61,62,61,61,10\n"
    assert labels("patch.csv", patch) & (sand | pendulum) == sand
    assert labels("swings.csv", swings) & (sand | pendulum) == pendulum
    assert labels("both.csv", SHEET) >= sand | pendulum


def test_other_tests_at_the_point_are_listed(project, site, send, viewer):
    test = send("sheet.csv", SHEET).tests.get()
    send("later.csv", "Point,BPN20\nP1,47\n")
    assert "BPN20 47.0" in words(signed_in(viewer).get(address(test, "panel/")))


def test_history_reads_as_sentences(project, site, send, technician):
    test = send("sheet.csv", SHEET).tests.get()
    edit_tests(project, [test], technician, purpose="control", operator="")
    move_tests(project, [test], technician, source="chainage", station_m=620.0)
    retract_tests(project, [test], technician, "Wet sand")
    shown = words(signed_in(technician).get(address(test)))
    assert "Purpose set to Contractor control" in shown
    assert "Operator cleared" in shown
    assert "Chainage from 0+500.0 to 0+620.0" in shown
    assert "“Wet sand”" in shown
    assert "Reinstate" in shown


def test_a_refresh_leaves_an_unchanged_panel_alone(project, site, send, technician):
    test, client = send("sheet.csv", SHEET).tests.get(), signed_in(technician)
    again = address(test, f"panel/?seen={client.get(address(test, 'panel/')).context['stamp']}")
    assert client.get(again).status_code == 204
    edit_tests(project, [test], technician, layer="Binder")
    assert "Binder" in words(client.get(again))


def test_a_suggested_rerun_supersedes(project, send, technician, viewer, run_jobs):
    test, client = send("run.csv", sine_profile(20)).tests.get(), signed_in(technician)
    warning = {"code": "spiky", "message": "Many spikes.", "suggestion": {"spike_factor": 6}}
    Analysis.objects.update(warnings=[warning])
    assert "Rerun with spike factor 6" in words(client.get(address(test, "panel/")))
    pressed = {"settings": json.dumps(warning["suggestion"])}
    assert signed_in(viewer).post(address(test, "rerun/"), pressed).status_code == 403
    client.post(address(test, "rerun/"), pressed)
    assert "Analysing the file again" in words(client.get(address(test, "panel/")))
    run_jobs()
    assert project.tests.get().analysis.settings["spike_factor"] == 6
    assert "Method version 1, with spike factor 3" in words(client.get(address(test)))


@pytest.mark.parametrize("given", ["", "3", '{"spike_factor": 0}', '{"other": 1}'])
def test_a_rerun_with_bad_settings_is_refused(project, send, technician, given):
    test = send("run.csv", sine_profile(2)).tests.get()
    response = signed_in(technician).post(address(test, "rerun/"), {"settings": given})
    assert response.status_code == 400


def test_artefacts_are_only_for_the_project(project, send, viewer, stranger):
    test = send("run.csv", sine_profile(2)).tests.get()
    url = api_address(test, f"analyses/{test.analysis_id}/profile.json")
    content = json.loads(api_as(viewer).get(url).getvalue())
    assert content["length_m"] == pytest.approx(2, abs=0.002)
    assert api_as(viewer).get(url.replace("profile", "other")).status_code == 404
    theirs = Project.objects.create(organisation=stranger.memberships.get().organisation, name="B")
    for each in (url, url.replace(f"projects/{project.pk}", f"projects/{theirs.pk}")):
        assert api_as(stranger).get(each).status_code == 404


def test_the_plots_chainage_jumps_at_an_equation(project, send, viewer):
    create_site(project, "A1", Stationing(1000, 0, (Equation(500, 700),)))
    details = {"station": "0+490", "direction": "increasing"}
    test = send("run.csv", sine_profile(20), details=details).tests.get()
    axis = api_as(viewer).get(api_address(test, "along/")).json()["axis"]
    stations_m = np.interp([5, 9.9, 10.1, 15], axis["run_m"], axis["station_m"])
    assert stations_m == pytest.approx([495, 499.9, 700.1, 705])


def test_a_thinned_survey_keeps_its_extremes(project, site, send, viewer, monkeypatch):
    monkeypatch.setattr(along, "MOST_DRAWN", 10)
    depths = {370: 0.45, 810: 2.5}
    rows = "".join(f"{at},{at + 10},{depths.get(at, 1.0)}\n" for at in range(0, 1000, 10))
    test = send("survey.csv", f"From,To,MPD (mm)\n{rows}").tests.get()
    (series,) = api_as(viewer).get(api_address(test, "along/")).json()["series"]
    assert len(series["values"]) <= 10
    assert depths.items() <= dict(zip(series["from_m"], series["values"], strict=True)).items()
    assert "100 sections" in words(signed_in(viewer).get(address(test)))


@pytest.mark.parametrize("is_retracted", [False, True])
def test_each_quantity_is_thinned_and_counted_by_itself(
    project, site, send, technician, monkeypatch, is_retracted
):
    monkeypatch.setattr(along, "MOST_DRAWN", 2)
    mpd, bpn = {370: 0.45, 810: 2.5}, {20: 70, 990: 41}
    rows = [f"{at},{at + 10},{mpd.get(at, 1)},{bpn.get(at, 55)}\n" for at in range(0, 1000, 10)]
    test = send("survey.csv", "From,To,MPD (mm),BPN20\n" + "".join(rows)).tests.get()
    api = api_as(technician)
    if is_retracted:
        assert api.post(api_address(test, "retract/"), {"reason": "Wet"}, "json").status_code == 200
    series = api.get(api_address(test, "along/")).json()["series"]
    drawn = {it["quantity"]: dict(zip(it["from_m"], it["values"], strict=True)) for it in series}
    assert (drawn["mpd_mm"], drawn["bpn20"]) == (mpd, bpn)
    assert {each["count"] for each in series} == {100}
