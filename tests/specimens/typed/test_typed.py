import math

import pytest

from roadqa.projects.models import Project
from roadqa.results.editing import retract_tests
from roadqa.specimens.models import TextureSettings
from tests.fixtures.people import api_as, signed_in
from tests.results.records.reading import address, words

BLANK = {"units": "metric", "sand_patch": "diameters", "pendulum": "swings", "entry_id": "one"}
PATCH_MTD_MM = 4 * 50_000 / (math.pi * 241.25**2)


def repeats(name, *numbers):
    return {f"{name}_{at}": number for at, number in enumerate(numbers, 1)}


PATCH = {"volume_ml": 50, **repeats("diameter", 240, 245, 238, 242)}
SWINGS = repeats("swing", 60, 61, 62, 61, 61)


@pytest.fixture
def client(technician):
    return signed_in(technician)


@pytest.fixture
def enter(project, client):
    return lambda typed, part="": client.post(
        f"/projects/{project.pk}/tests/new/{part}", BLANK | typed
    )


@pytest.fixture
def post(project, technician):
    api = api_as(technician)
    return lambda body: api.post(f"/api/v1/projects/{project.pk}/readings/", body, format="json")


def current(project):
    return dict(project.measurements.current().values_list("quantity", "value"))


RECTANGLE = {"sand_patch": "rectangle", "volume_ml": 40, "length_mm": 300, "width_mm": 100}
CASES = [
    (PATCH, {"mtd_mm": PATCH_MTD_MM}),
    (RECTANGLE | {"remaining_ml": 10}, {"mtd_mm": 1.0}),
    (RECTANGLE | {"remaining_ml": 0}, {"mtd_mm": 4 / 3}),
    ({"sand_patch": "mtd", "mtd_mm": "1,25", "diameter_1": "hidden"}, {"mtd_mm": 1.25}),
    (SWINGS | {"temperature_c": 10, "volume_ml": 25}, {"bpn": 61, "bpn20": 58}),
    (SWINGS | {"temperature_c": 0}, {"bpn": 61, "bpn20": 55}),
    (SWINGS, {"bpn": 61}),
    (SWINGS | {"temperature_c": 45}, {"bpn": 61}),
    ({"pendulum": "bpn", "bpn": 50, "temperature_c": 22.5}, {"bpn": 50, "bpn20": 51}),
    ({"pendulum": "bpn20", "bpn20": 47, "temperature_c": 999}, {"bpn20": 47}),
    (
        {
            "units": "us",
            "volume_ml": 1.5,
            "temperature_c": 50,
            **repeats("diameter", 8, 8),
            **SWINGS,
        },
        {"mtd_mm": 25.4 * 4 * 1.5 / (math.pi * 64), "bpn": 61, "bpn20": 58},
    ),
]


@pytest.mark.parametrize(("typed", "values"), CASES)
def test_each_way_of_giving_a_reading(project, enter, client, typed, values):
    Project.objects.update(units=typed.get("units", "metric"))
    enter(typed)
    assert current(project) == pytest.approx(values)
    # The correction form, saved as it opens, holds the same reading.
    url = address(project.tests.get(), "correct/")
    opened = {field.name: field.value() or "" for field in client.get(url).context["form"]}
    assert client.post(url, opened, follow=True).redirect_chain
    assert project.tests.get().analyses.count() == 1


@pytest.mark.parametrize(
    ("typed", "fault"),
    [
        ({}, "Enter a sand patch"),
        (PATCH | {"volume_ml": ""}, "Give the volume"),
        (PATCH | {"diameter_2": 24}, "cannot be of one round patch"),
        (PATCH | {"diameter_2": "24o"}, "Enter a number"),
        (PATCH | {"diameter_2": "nan"}, "Enter a number"),
        (PATCH | {"units": "us"}, "metric or US"),
        (RECTANGLE, "sand left over, if only 0"),
        (PATCH | SWINGS | {"swing_5": 70}, "within 3 BPN"),
        (SWINGS | {"swing_5": ""}, "needs 5 swings"),
        (SWINGS | {"temperature_c": 150}, "No road is tested"),
        (PATCH | {"source": "chainage", "station": "9+000"}, "is not on A1"),
    ],
)
def test_a_faulty_reading_is_not_saved_and_not_lost(project, site, enter, typed, fault):
    response = enter(typed | {"remarks": "By the gully"})
    assert fault in words(response)
    assert "By the gully" in response.text
    assert not project.tests.exists()


@pytest.mark.parametrize("needs_approval", [False, True])
def test_a_saved_reading_says_if_it_waits_for_approval(project, enter, client, needs_approval):
    Project.objects.update(needs_approval=needs_approval)
    page = client.get(enter(PATCH).url)
    assert ("once a manager approves it" in words(page)) == needs_approval


def test_the_projects_own_table_is_used(project, enter):
    table = {"temperature_table": [[0, -10], [20, 0]], "swing_count": 3}
    TextureSettings.objects.create(project=project, chosen=table)
    enter(repeats("swing", 60, 61, 62) | {"temperature_c": 10})
    assert current(project) == {"bpn": 61, "bpn20": 56}


def test_the_result_shows_before_it_is_saved(project, enter):
    shown = words(enter(PATCH | SWINGS, "preview/"))
    assert "MTD 1.09 mm BPN 61.0" in shown
    assert "no wet-surface temperature" in shown
    assert not project.tests.exists()


def test_a_double_submit_is_one_test_but_a_refilled_form_is_another(project, enter):
    assert enter(PATCH).url == enter(PATCH).url
    enter(PATCH | {"diameter_1": 241})
    enter(PATCH | {"entry_id": "two"})
    assert project.tests.count() == 3


def test_adding_another_keeps_what_does_not_change(project, site, enter, client):
    kept = {"tested_on": "2026-05-14", "operator": "Crew A", "site": site.pk, "source": "chainage"}
    typed = PATCH | SWINGS | kept | {"station": "0+500", "temperature_c": 10, "another": ""}
    page = client.get(enter(typed).url)
    assert "MTD 1.09 mm, BPN 61.0, BPN20 58.0" in words(page)
    shown = {f.name: f.value() for part in ("form", "place", "details") for f in page.context[part]}
    assert {name: str(it) for name, it in kept.items()}.items() <= shown.items()
    assert shown["volume_ml"] == "50"
    assert not any(shown[name] for name in ("station", "diameter_1", "temperature_c"))


def test_readings_at_a_named_point_share_its_place(project, site, enter):
    enter(SWINGS | {"source": "point", "point": "P7"})
    enter(PATCH | {"source": "chainage", "station": "0+700", "point": "p7"})
    assert [each.from_m for each in project.measurements.all()] == pytest.approx([700, 700])
    assert project.test_points.get().tests.count() == 2


def test_a_correction_supersedes(project, enter, client, technician):
    enter(PATCH | {"volume_ml": 25})
    test = project.tests.get()
    page = client.post(address(test, "correct/"), BLANK | PATCH, follow=True)
    assert current(project) == pytest.approx({"mtd_mm": PATCH_MTD_MM})
    assert "Superseded MTD 0.55 mm" in words(page)
    retract_tests(project, [test], technician, "Damp")
    assert "Reinstate it" in words(client.post(address(test, "correct/"), BLANK | SWINGS))
    assert current(project) == {}


def test_an_imported_reading_is_not_corrected_by_hand(send, client):
    test = send("sheet.csv", "MTD (mm)\n1.1\n").tests.get()
    assert client.get(address(test, "correct/")).status_code == 404


def test_the_api_records_once_and_corrects(project, site, post, technician, viewer):
    body = {
        "reading": {"volume_ml": 50, "diameters_mm": [240, 245, 238, 242]},
        "place": {"station": "0+500", "offset_m": -2},
        "details": {"tested_on": "2026-05-14"},
        "entry_id": "tablet-17",
    }
    first, again = post(body), post(body)
    assert (first.status_code, again.status_code) == (201, 200)
    assert first.json()["values"] == pytest.approx({"mtd_mm": PATCH_MTD_MM})
    assert project.measurements.get().lane.name == "L1"
    url = f"/api/v1/projects/{project.pk}/readings/{first.json()['id']}/"
    assert api_as(viewer).put(url, {"bpn20": 55}, format="json").status_code == 403
    corrected = api_as(technician).put(url, {"bpn20": 55}, format="json").json()
    assert [each["state"] for each in corrected["analyses"]] == ["current", "superseded"]
    assert current(project) == {"bpn20": 55}


@pytest.mark.parametrize(
    "reading",
    [
        {},
        {"mtd": 1.1},
        {"mtd_mm": 1.1, "volume_ml": 25, "diameters_mm": [200]},
        {"bpn": 50, "bpn20": 52},
        {"volume_ml": 1e308, "diameters_mm": [1e308, 1e308]},
        {"volume_ml": 25, "diameters_mm": [1e-320]},
        {"swings": [60] * 51},
    ],
)
def test_the_api_refuses_a_reading_that_makes_no_sense(project, post, reading):
    assert post({"reading": reading}).status_code == 400
    assert not project.tests.exists()
