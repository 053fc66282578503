import io
import math

import numpy as np
import pytest
import soundfile

from roadqa.projects.access import Access
from roadqa.results.editing import move_tests
from roadqa.results.rigs.saving import add_rig, save_rig, use_rig
from roadqa.workspace.intake.gaps import gaps_in
from roadqa.workspace.roads.changes import changing_road
from tests.drives import roads
from tests.fixtures.roads import lane_named, north_of_start, straight_site
from workers.acoustics.simulation import PA_PER_UNIT
from workers.geometry.centreline import Centreline

GPS_M = 5


def test_a_drive_lies_on_its_lane_and_changes_section_at_the_joint(driver, site):
    drive = driver.send(roads.pair() | {"other.gpx": roads.track(3)}, pa_per_unit=PA_PER_UNIT)
    levels, test = driver.measured(drive, "cpx_db"), drive.tests.get()
    assert (test.lane.name, test.direction, test.tested_on) == ("R1", "increasing", roads.DAY)
    assert [it.from_m for it in levels[:49]] == pytest.approx(range(100, 1080, 20), abs=GPS_M)
    assert not driver.measured(drive, "cpx_dbfs")
    second = next(it for it in driver.read(drive)["segments"] if it["section"] == 2)
    assert second["from_m"] == pytest.approx(roads.JOINT_M, abs=20)
    evidence = f"/projects/{site.project_id}/tests/{test.pk}/"
    for address in (driver.pages, f"{driver.pages}{drive.pk}/", evidence):
        assert "drive 0" in driver.browser.get(address).text


def test_there_and_back_is_a_leg_in_each_direction(driver, site):
    drive = driver.send(roads.pair(through_m=(100, 600, 0)))
    legs = [(it.direction, it.lane.name) for it in drive.tests.order_by("pk")]
    assert legs == [("increasing", "R1"), ("decreasing", "L1")]
    assert driver.measured(drive, "cpx_dbfs")[-1].from_m == pytest.approx(100, abs=25)


def test_a_drive_crosses_two_sites_and_no_lane_is_guessed(driver, project):
    second_lane = lane_named(straight_site(project, "Short", 300), "R1")
    second_lane.pk, second_lane.name, second_lane.order = None, "R2", 2
    second_lane.save()
    far = straight_site(project, "Far", 600)
    far.centreline = Centreline.from_lonlat([north_of_start(500), north_of_start(1100)]).as_json()
    far.save()
    drive = driver.send(roads.pair())
    legs = [(it.site.name, it.lane and it.lane.name) for it in drive.tests.order_by("pk")]
    assert legs == [("Short", None), ("Far", "R1")]
    assert "off_sites" in [it["code"] for it in drive.result["warnings"]]
    assert all(it["start_lon"] for it in driver.read(drive)["segments"])


def test_a_drive_that_came_before_its_road_is_placed_when_the_road_comes(driver, project):
    drive = driver.send(roads.pair())
    assert drive.tests.get().site is None
    with changing_road(project, driver.user) as changed:
        changed.append(straight_site(project))
    assert driver.ended(drive).current_tests().get().lane.name == "R1"


def test_a_drive_elsewhere_is_not_put_on_the_only_site(driver, site):
    drive = driver.send(roads.pair(offset_m=300))
    assert drive.tests.get().site is None
    assert {it.from_m for it in driver.measured(drive, "cpx_dbfs")} == {None}
    assert driver.read(drive)["segments"][0]["start_lon"] is not None


def test_flagged_segments_are_shown_and_not_counted(driver, site):
    drive = driver.send(roads.pair(), slowest_kmh=85)
    segments = driver.read(drive)["segments"]
    slow = [it for it in segments if it["speed_kmh"] < 85]
    assert slow
    assert all("too_slow" in it["flags"] and it["chainage"] for it in slow)
    assert len(driver.measured(drive, "cpx_dbfs")) == len(segments) - len(slow)


def test_with_no_track_it_stays_in_time_until_chainages_or_a_track_come(driver, site):
    drive = driver.send({"a.wav": roads.sound(0)})
    assert not driver.project.measurements.exists()
    assert not gaps_in(driver.project, [drive.pk]), "a start alone would place nothing"
    assert driver.read(drive)["segments"][1]["start_s"] == pytest.approx(1, abs=0.1)
    said = {"start_chainage_m": "1+100", "end_chainage_m": "0+100", "site": "A1"}
    assert driver.browser.post(f"{driver.pages}{drive.pk}/", said).status_code == 302
    levels = driver.measured(driver.ended(drive), "cpx_dbfs")
    assert (levels[0].to_m, levels[-1].from_m) == pytest.approx((1100, 100), abs=0.5)
    assert levels[0].lane.name == "L1"
    driver.post(f"{drive.pk}/track/", upload=driver.upload("a.gpx", roads.track()).pk)
    assert driver.ended(drive).current_tests().get().lane.name == "R1"


def test_an_offset_moves_the_sound_along_the_road_even_after_a_lane_was_chosen(driver, site):
    drive = driver.send(roads.pair())
    move_tests(site.project, drive.tests.all(), driver.user, lane=lane_named(site, "L1"))
    first = driver.measured(driver.rerun(drive, offset_s=3), "cpx_dbfs")[0]
    assert first.from_m == pytest.approx(100 + 3 * 70 / 3.6, abs=GPS_M)
    assert first.lane.name == "L1"


def test_repeats_differ_by_their_gain_and_uncalibrated_ones_are_kept_apart(driver, site):
    first = driver.send(roads.pair(0), pa_per_unit=PA_PER_UNIT)
    louder = driver.send(roads.pair(1), pa_per_unit=2 * PA_PER_UNIT)
    driver.send(roads.pair(2))
    rest = f"legs/{first.tests.get().pk}/comparison/"
    _, other = driver.api.get(driver.address + rest).json()["legs"]
    assert other["drive"] == louder.pk
    assert other["difference"]["mean_db"] == pytest.approx(20 * math.log10(2), abs=0.4)
    assert "drive 1" in driver.browser.get(driver.pages + rest).text


def test_a_rig_is_calibrated_by_a_tone_and_by_nothing_else(driver):
    rig = add_rig(
        Access(driver.user, driver.project), "drive", name="Van", settings={"sensitivity_mv_pa": 50}
    )
    tone = io.BytesIO()
    soundfile.write(tone, 0.1 * np.sin(np.arange(48_000) * np.pi / 8), 16_000, format="WAV")
    for content, state in ((roads.sound(0), "failed"), (tone.getvalue(), "succeeded")):
        driver.post(
            "calibrations/", rig=rig.pk, upload=driver.upload("t.wav", content).pk, level_db=94
        )
        assert [job.state for job in driver.run_jobs()] == [state]
    rig.refresh_from_db()
    pascals = 20e-6 * 10 ** (94 / 20)
    assert rig.settings == {"pa_per_unit": pytest.approx(pascals * math.sqrt(2) / 0.1, rel=2e-3)}


def test_a_rig_saved_from_a_sensitivity_calibrates_the_next_drive(driver):
    access = Access(driver.user, driver.project)
    first = driver.send({"a.wav": roads.sound(0)}, sensitivity_mv_pa=20, full_scale_v=1)
    rig = save_rig(access, first, "Van")
    second = driver.send({"b.wav": roads.sound(1)})
    assert second.rig == rig
    assert "laeq_db" in second.result["values"]
    use_rig(access, second, None)
    assert "laeq_dbfs" in driver.ended(second).result["values"]
