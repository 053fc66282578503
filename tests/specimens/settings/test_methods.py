import numpy as np
import pytest
from django.urls import reverse

from roadqa.specimens.models import TextureSettings
from tests.fixtures.people import api_as, signed_in
from tests.fixtures.results import sine_profile

PENDULUM = "Point,Temperature (C),Swing 1,Swing 2,Swing 3,Swing 4,Swing 5\nP1,10,60,60,60,60,60\n"
FORM = {
    "mtd_conversion": "astm",
    "temperature_table_degrees": [0, 40],
    "temperature_table_bpn": [-8, 8],
}


@pytest.fixture
def api(project, manager):
    client, url = api_as(manager), f"/api/v1/projects/{project.pk}/method-settings/"
    return lambda verb, path="", **body: getattr(client, verb)(url + path, body, format="json")


@pytest.fixture
def post(project, manager):
    url = f"/projects/{project.pk}/settings/methods/"
    return lambda **typed: signed_in(manager).post(url, FORM | typed, follow=True)


def current(project, quantity):
    values = project.measurements.current().filter(quantity=quantity).order_by("test_id")
    return list(values.values_list("value", flat=True))


def test_a_change_leaves_results_alone_until_the_affected_files_are_rerun(
    project, send, api, run_jobs
):
    run = send("run.csv", sine_profile(2, 2.0))
    send("own.csv", sine_profile(3, 2.0), settings={"mtd_conversion": "astm"})
    swings = send("swings.csv", PENDULUM)
    send("sand.csv", "Point,MTD (mm)\nP1,1.5\n")
    assert api("get").json()["outdated_files"] == []

    changed = api("patch", mtd_conversion="iso", temperature_table=[[40, 8], [0, -8]]).json()
    assert sorted(changed["outdated_files"]) == [run.pk, swings.pk]
    assert run_jobs() == []
    assert current(project, "bpn20") == [57]

    assert api("post", "rerun/").json() == {"files": 2}
    assert api("post", "rerun/").json() == {"files": 0}
    run_jobs()
    assert current(project, "mtd_mm") == pytest.approx([2.2, 1.8, 1.5], abs=0.03)
    assert current(project, "bpn20") == [56]
    assert api("get").json()["outdated_files"] == []


def test_a_file_whose_own_settings_no_longer_hold_is_named(project, manager, send, api):
    api("patch", mtd_conversion="own", mtd_intercept_mm=0.1, mtd_slope=1)
    send("run.csv", sine_profile(2, 2.0), settings={"mtd_conversion": "own"})
    api("patch", mtd_conversion="iso", spike_factor=6)
    page = signed_in(manager).post(reverse("methods-rerun", args=[project.pk]), follow=True)
    assert "run.csv has settings of its own" in page.text


def test_only_departures_from_the_defaults_are_stored(project, api):
    api("patch", spike_factor=6, swing_count=5, mtd_slope=2)
    assert TextureSettings.of(project) == {"spike_factor": 6}
    assert api("patch", spike_factor=None).json()["spike_factor"] == 3


@pytest.mark.parametrize(
    "change",
    [
        {"mtd_conversion": "own"},
        {"mtd_conversion": "guess"},
        {"reporting_length_m": 0.05},
        {"spike_factor": "nan"},
        {"temperature_table": [[0, 1], [0, 2]]},
        {"temperature_table": [[0, 1, 2], [3]]},
        {"swing_count": 0},
        {"spike": 6},
    ],
)
def test_the_methods_own_rules_refuse_bad_settings(project, api, change):
    assert set(api("patch", **change).json()["error"]["fields"]) == set(change)
    assert TextureSettings.of(project) == {}


def test_the_page_saves_and_offers_the_rerun(project, send, post):
    send("swings.csv", PENDULUM)
    page = post(temperature_table_degrees=[40, "", 0], temperature_table_bpn=[8, "", -8])
    assert TextureSettings.of(project) == {"temperature_table": [[0, -8], [40, 8]]}
    assert "Rerun 1 file with these settings" in page.text
    assert "Unconfirmed preset" not in page.text
    assert "Unconfirmed preset" in post(action="preset").text


def test_a_half_filled_pair_is_refused_and_kept(project, post):
    page = post(temperature_table_degrees=[0, 17.5], temperature_table_bpn=[-8, ""])
    assert "both boxes" in page.text
    assert 'value="17.5"' in page.text
    assert TextureSettings.of(project) == {}


def test_the_own_line_is_fitted_to_sand_patches_and_saved_only_on_request(
    project, site, send, api, post
):
    assert api("get", "own-line/").json()["error"]["code"] == "too_few_points"
    assert "at least 3 sand patches" in post(action="fit").text
    details = {"station_m": 0, "lane": "R1", "date": "2025-06-18"}
    send("run.csv", sine_profile(40, lambda at_m: 0.5 + 0.5 * np.floor(at_m / 10)), details=details)
    rows = [f"{5 + 10 * n},2025-06-18,{0.3 + 1.2 * (0.5 + 0.5 * n)}" for n in range(4)]
    send("sand.csv", "\n".join(["Chainage (m),Date,MTD (mm)", *rows]))
    line = api("get", "own-line/").json()
    assert (line["n"], line["intercept_mm"], line["slope"]) == pytest.approx(
        (4, 0.3, 1.2), abs=0.02
    )
    # The ASTM line falls short by 0.3, 0.5, 0.7 and 0.9 mm.
    assert line["published_errors_mm"]["astm"] == pytest.approx(0.41**0.5, abs=0.02)
    assert f'value="{line["slope"]}"' in post(action="fit").text
    assert TextureSettings.of(project) == {}


def test_others_read_but_cannot_change(project, technician):
    client, url = signed_in(technician), f"/projects/{project.pk}/settings/methods/"
    assert "Save" not in client.get(url).text
    assert client.post(url, FORM).status_code == 403
    assert client.post(f"{url}rerun/").status_code == 403


def test_a_us_project_types_feet_inches_and_fahrenheit(project, manager, post):
    project.units = "us"
    project.save()
    page = signed_in(manager).get(f"/projects/{project.pk}/settings/methods/")
    length = page.context["laser"]["reporting_length_m"]
    assert (length.label, length.value()) == ("Reporting length (ft)", "32.81")
    degrees, corrections = zip(*page.context["pendulum"].table_rows(), strict=True)
    assert degrees[:3] == ("32", "41", "50")
    table = {"temperature_table_degrees": degrees, "temperature_table_bpn": corrections}
    post(reporting_length_m="32.81", **table)
    assert TextureSettings.of(project) == {}

    line = {"mtd_conversion": "own", "mtd_intercept_mm": "0.01", "mtd_slope": "0.9"}
    post(reporting_length_m="528", temperature_table_degrees=[32, 104], **line)
    chosen = TextureSettings.of(project)
    assert (chosen["reporting_length_m"], chosen["mtd_intercept_mm"]) == (160.9344, 0.254)
    assert chosen["temperature_table"] == [[0, -8], [40, 8]]


def test_a_us_run_is_reported_and_rerun_in_feet(project, manager, send):
    project.units = "us"
    project.save()
    run, client = send("run.csv", sine_profile(12, 2.0)), signed_in(manager)
    page = client.get(f"/projects/{project.pk}/tests/{run.tests.get().pk}/").text
    assert "MPD of each 32.8 ft" in page
    assert ">25 ft</button>" in page
    assert "Reporting length (ft)" in client.get(f"/projects/{project.pk}/files/{run.pk}/").text
