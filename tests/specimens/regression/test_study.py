import csv
import datetime
import io

import numpy as np
import pytest

from roadqa.results.editing import retract_tests
from roadqa.specimens.models import TextureSettings
from tests.fixtures.results import sine_profile
from tests.outside_data import outside
from workers.contract import Basis


def test_norris_to_nine_digits_from_recorded_tests_to_the_api(record_pairs, ask):
    y, x = np.loadtxt(outside("interlab/nist/Norris.csv"), delimiter=",", skiprows=1).T
    with outside("interlab/nist/answers.csv").open() as answers:
        rows = [row for row in csv.DictReader(answers) if row["dataset"] == "Norris"]
    record_pairs(x, y)
    line = ask().json()["overall"]["line"]
    assert {
        "intercept": line["intercept"]["value"],
        "slope": line["slopes"]["mtd_mm"]["value"],
        "intercept_sd": line["intercept"]["standard_error"],
        "slope_sd": line["slopes"]["mtd_mm"]["standard_error"],
        "residual_sd": line["residual_sd"],
        "r_squared": line["r_squared"],
    } == pytest.approx({row["statistic"]: float(row["certified"]) for row in rows}, 1e-10, 0)


def test_only_current_and_counted_values_pair(project, manager, record, record_pairs, ask):
    pairs = record_pairs([1, 2, 3], [50, 55, 61])
    record(500, {"mtd_mm": 1}, basis=Basis.INDICATIVE)
    alone = record(500, {"bpn20": 50})
    record(600, {"mtd_mm": 1}, basis=Basis.VALIDATED)
    record(600, {"bpn20": 50})
    uncorrected = record(700, {"bpn": 50})
    assert ask().json()["overall"]["n"] == 4
    retract_tests(project, [pairs[0][0]], manager, "Wet sand")
    answer = ask().json()
    assert answer["overall"]["n"] == 3
    assert {each["code"]: each["tests"] for each in answer["unpaired"]} == {
        "nothing_near": [pairs[0][1].pk, alone.pk],
        "no_bpn20": [uncorrected.pk],
    }


def test_sources_are_not_pooled_and_the_one_with_most_pairs_leads(record, record_pairs, ask):
    record_pairs([1, 2], [50, 55])
    for station_m in (20, 100, 200):
        record(station_m, {"mpd_mm": 1, "mtd_mm": 1}, method="scan")
        record(station_m + 1, {"bpn20": 50})
    answer = ask().json()
    assert answer["pair_counts"] == {"sand_patch": 2, "scan": 3} | dict.fromkeys(
        ("profile", "photoset", "photo", "table_mpd"), 0
    )
    assert (answer["texture"], answer["overall"]["n"]) == ("scan", 3)
    assert ask(texture="sand_patch").json()["overall"]["refusal"]["code"] == "too_few_points"


def test_a_laser_run_pairs_by_length_under_the_projects_conversion(project, record, send, ask):
    details = {"station_m": 100, "lane": "R1", "date": "2025-06-18"}
    send("run.csv", sine_profile(20, lambda at_m: np.where(at_m < 10, 1, 2)), details=details)
    for station_m in (109, 111):
        record(station_m, {"bpn20": 50})

    def depths_mm():
        return [row["mtd_mm"] for row in ask("friction/pairs/").json()["results"]]

    assert depths_mm() == pytest.approx([1.0, 1.8], abs=0.02)
    TextureSettings.objects.create(project=project, chosen={"mtd_conversion": "iso"})
    assert depths_mm() == pytest.approx([1.1, 2.2], abs=0.03)


def test_a_plane_is_recovered_from_mtd_and_f8(record, ask):
    for number, (mpd_mm, f8) in enumerate([(1, 4), (2, 4), (1, 5), (2, 6), (3, 5)]):
        record(20 * number, {"mpd_mm": mpd_mm, "f8": f8}, method="scan")
        record(20 * number, {"bpn20": 30 + 10 * (0.2 + 0.8 * mpd_mm) + 2 * f8})
    record(500, {"mpd_mm": 1}, method="scan")
    record(500, {"bpn20": 1})
    answer = ask(on="both").json()
    slopes = {key: it["value"] for key, it in answer["overall"]["line"]["slopes"].items()}
    assert slopes == pytest.approx({"mtd_mm": 10, "f8": 2})
    assert [(each["code"], each["count"]) for each in answer["unpaired"]] == [("no_f8", 1)]


def test_groups_by_mix_and_by_age(project, record_pairs, ask):
    old = project.mixes.create(name="Old", laid_on=datetime.date(2010, 1, 1))
    new = project.mixes.create(name="New", laid_on=datetime.date(2025, 1, 1))
    record_pairs([1, 2, 3], [41, 42, 43], mix=old)
    record_pairs([1, 2, 3], [65, 70, 75], from_m=100, mix=new)
    record_pairs([1], [50], from_m=200)

    def slopes(by):
        return {
            group["name"]: group["line"] and round(group["line"]["slopes"]["mtd_mm"]["value"], 9)
            for group in ask(by=by).json()["groups"]
        }

    assert slopes("mix") == {"New": 5, "Old": 1, "No mix given": None}
    assert slopes("age") == {"Under 1 year": 5, "10 years or more": 1, "Age not known": None}
    assert ask("friction/pairs/", by="mix", group=old.pk).json()["count"] == 3


def test_the_csv_links_both_tests_and_keeps_names_as_text(record_pairs, ask):
    [(sand, pendulum)] = record_pairs([1.25], [50], name="=1+1")
    [row] = csv.DictReader(io.StringIO(ask("friction/pairs.csv").content.decode("utf-8-sig")))
    assert (int(row["texture_test"]), int(row["pendulum_test"])) == (sand.pk, pendulum.pk)
    assert (row["pendulum_name"], row["mtd_mm"], row["station"]) == ("'=1+1", "1.25", "0+000.0")


@pytest.mark.parametrize(
    "query",
    [
        {"on": "colour"},
        {"texture": "guess"},
        {"distance_m": "nan"},
        {"distance_m": 0},
        {"days": -1},
        {"on": "f8", "texture": "sand_patch"},
        {"group": "9"},
    ],
)
def test_bad_options_are_refused(ask, query):
    assert ask("friction/pairs/", **query).status_code == 400


def test_with_no_pairs_the_reasons_are_those_of_the_texture_that_is_there(record, ask):
    record(0, {"mtd_mm": 1}, tested_on=datetime.date(2020, 1, 1))
    record(0, {"bpn20": 50})
    answer = ask().json()
    assert (answer["texture"], answer["unpaired"][0]["code"]) == ("sand_patch", "too_long_apart")
