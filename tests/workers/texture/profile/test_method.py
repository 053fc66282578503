import json

import numpy as np
import pytest

from tests.workers.texture.profile.made import (
    AMPLITUDE_MM,
    HEADER,
    refusal,
    rough,
    run,
    table,
    wave,
)
from workers.contract import InputFile
from workers.texture.mpd import segments_of
from workers.texture.profile import spool, trace
from workers.texture.profile.spec import SPEC


def column(outcome, name):
    return [row[name] for row in outcome.rows]


def test_each_reporting_length_has_its_own_depth(tmp_path):
    distance_mm, heights_mm = wave(25_000)
    path = table(tmp_path, HEADER, distance_mm, np.where(distance_mm > 10_005, 0.5, 1) * heights_mm)
    outcome = run(path, mtd_conversion="iso")
    assert column(outcome, "from_m") == [0, 10, 20]
    assert column(outcome, "to_m") == [10, 20, 25]
    assert column(outcome, "mpd_mm") == pytest.approx([1.2, 0.6, 0.6], abs=0.01)
    assert column(outcome, "mtd_mm") == pytest.approx([1.32, 0.66, 0.66], abs=0.01)
    assert outcome.notes["mtd_mm"].startswith("1.1·MPD")


def test_a_length_in_feet_is_exact_and_takes_the_segments_whose_middles_it_holds(tmp_path):
    path = table(tmp_path, HEADER, *rough())
    depths_mm = column(run(path, reporting_length_m=0.1), "mpd_mm")
    outcome = run(path, reporting_length_m=1.524)
    assert column(outcome, "from_m") == [0, 1.524, 3.048, 4.572]
    assert column(outcome, "to_m") == [1.524, 3.048, 4.572, 6]
    expected_mm = [np.mean(part) for part in np.split(np.array(depths_mm), [15, 30, 46])]
    assert column(outcome, "mpd_mm") == pytest.approx(expected_mm)


def test_uncertainty_is_the_standard_error_of_the_segments(tmp_path):
    path = table(tmp_path, HEADER, *rough())
    depths_mm = column(run(path, reporting_length_m=0.1), "mpd_mm")
    expected_mm = np.std(depths_mm, ddof=1) / np.sqrt(60)
    assert column(run(path), "uncertainty_mm") == pytest.approx([expected_mm])


def test_trimmed_rows_keep_their_place(tmp_path):
    outcome = run(
        table(tmp_path, HEADER, *wave()), start_mm=1250, end_mm=4250, reporting_length_m=2
    )
    assert (column(outcome, "from_m"), column(outcome, "to_m")) == ([1.25, 3.25], [3.25, 4.25])
    assert outcome.values["length_m"] == 3


def test_a_trim_beyond_the_end_is_refused(tmp_path):
    assert refusal(table(tmp_path, HEADER, *wave()), start_mm=7000).code == "too_short"


@pytest.mark.parametrize("window_values", [2000, 250_000])
def test_a_gap_gives_rows_with_a_reason_and_moves_nothing(tmp_path, monkeypatch, window_values):
    monkeypatch.setattr(trace, "WINDOW_VALUES", window_values)
    distance_mm, heights_mm = wave(40_000)
    kept = (distance_mm <= 10_000) | (distance_mm >= 20_000)
    outcome = run(table(tmp_path, HEADER, distance_mm[kept], heights_mm[kept]))
    assert column(outcome, "valid_share") == [1, 0, 1, 1]
    assert outcome.rows[1] | {"mpd_mm": None, "reason": "Too many drop-outs"} == outcome.rows[1]
    assert [warning.code for warning in outcome.warnings] == ["dropout_segments"]


@pytest.mark.parametrize("spacing_mm", [0.3, 0.5, 1.0])
@pytest.mark.parametrize("mode", ["spot", "continuous"])
def test_small_blocks_give_what_the_whole_array_gives(tmp_path, monkeypatch, spacing_mm, mode):
    monkeypatch.setattr("workers.formats.text.BLOCK_CHARACTERS", 9000)
    monkeypatch.setattr(spool, "CHUNK_SAMPLES", 333)
    monkeypatch.setattr(trace, "WINDOW_VALUES", 1700)
    monkeypatch.setattr(trace, "BYTES_IN_MEMORY", 1000)
    distance_mm, heights_mm = rough(9095, spacing_mm)
    heights_mm += 20 * np.sin(distance_mm / 900)
    heights_mm[distance_mm % 150 < 5] = np.nan
    heights_mm[77::411] += 8
    path = table(tmp_path, HEADER, distance_mm, heights_mm)
    whole = segments_of(distance_mm, heights_mm, spacing_mm, continuous=mode == "continuous")
    outcome = run(path, mode=mode, reporting_length_m=0.1)
    assert column(outcome, "mpd_mm") == pytest.approx(whole.depth_mm.tolist(), abs=1e-9)


def test_wheel_paths_have_their_own_rows(tmp_path):
    distance_mm, heights_mm = wave()
    header = "Distance (mm),LWP (mm),Right height (mm)"
    outcome = run(table(tmp_path, header, distance_mm, heights_mm, heights_mm / 2))
    assert column(outcome, "wheel_path") == ["left", "right"]
    assert column(outcome, "mpd_mm") == pytest.approx([1.2, 0.6], abs=0.01)
    assert outcome.values["mpd_mm"] == pytest.approx(0.9, abs=0.01)


def test_a_dead_laser_does_not_cost_the_other_wheel_path(tmp_path):
    distance_mm, heights_mm = wave()
    header = "Distance (mm),Left (mm),Right (mm)"
    outcome = run(table(tmp_path, header, distance_mm, heights_mm * np.nan, heights_mm))
    assert outcome.values["mpd_mm"] == pytest.approx(AMPLITUDE_MM, abs=0.01)
    assert [warning.code for warning in outcome.warnings] == ["column_left_out"]


def test_plates_are_left_out_but_a_steep_road_is_not(tmp_path):
    distance_mm, heights_mm = wave(2000, 0.5)
    plates = (abs(distance_mm - 40) < 20) | (abs(distance_mm - 1960) < 20)
    outcome = run(table(tmp_path, HEADER, distance_mm, heights_mm + 45 * plates))
    assert outcome.inferred == {"start_mm": 62, "end_mm": 1938.5, "mode": "spot"}
    steep = run(table(tmp_path, HEADER, distance_mm, heights_mm + 0.3 * distance_mm))
    assert steep.inferred == {"mode": "spot"}


def test_a_lone_plate_is_pointed_out_unless_the_other_end_was_trimmed(tmp_path):
    distance_mm, heights_mm = wave(2000, 0.5)
    path = table(tmp_path, HEADER, distance_mm, heights_mm + 45 * (abs(distance_mm - 40) < 20))
    assert [warning.code for warning in run(path).warnings] == ["one_plate"]
    assert run(path, end_mm=1500).warnings == []


def test_a_depth_that_no_road_has_is_pointed_out(tmp_path):
    distance_mm, heights_mm = wave()
    (warning,) = run(table(tmp_path, HEADER, distance_mm, heights_mm / 1000)).warnings
    assert warning.code == "unlikely_depth"


def test_progress_rises_to_one(tmp_path):
    shares = []
    SPEC.run([InputFile.at(table(tmp_path, HEADER, *wave()))], {}, shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_the_plot_keeps_every_extreme_and_stays_small(tmp_path):
    distance_mm, heights_mm = wave(60_000)
    heights_mm[30_010] = 9
    artefacts = run(table(tmp_path, HEADER, distance_mm, heights_mm)).artefacts
    content = artefacts["profile.json"]()
    (drawn,) = json.loads(content)["traces"]
    assert len(content) < 500_000
    assert set(drawn["envelope"]["min_mm"]) == {-AMPLITUDE_MM}
    assert drawn["envelope"]["max_mm"].index(9) * drawn["envelope"]["step_m"] == pytest.approx(30)
    assert drawn["details"][0]["height_mm"][:50] == heights_mm[:50].round(3).tolist()
    assert artefacts["profile.png"]().startswith(b"\x89PNG")
