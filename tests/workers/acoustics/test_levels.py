from dataclasses import fields

import numpy as np
import pytest
from scipy import signal

from tests.outside_data import outside
from tests.workers.acoustics.drives import analysed, codes, column, recorded, tone, tyre_noise
from workers.acoustics.frames import Frames, FrameStream
from workers.acoustics.weighting import a_filter
from workers.contract import InputFile
from workers.formats.audio import open_recording
from workers.refusals import NeedsAnswer, Refusal

RATES_HZ = [8000, 16_000, 22_050, 32_000, 44_100, 48_000, 51_200, 65_536, 96_000, 192_000]


def known(name):
    return InputFile.at(outside(f"audio/levels/{name}"))


def iec_table():
    table = np.loadtxt(known("iec_61672_1_2013.csv").path, delimiter=",", skiprows=1)
    return [(1000 * 10 ** (n / 10), a_db) for n, hz, a_db, *_ in table if 20 <= hz <= 10_000]


@pytest.mark.parametrize(
    ("name", "lzeq_db", "laeq_db"),
    [
        ("tone_250hz_80db.wav", 80.00, 71.33),
        ("tone_1khz_60db.wav", 60.01, 60.01),
        ("cabin_40kmh.wav", 80.90, 52.94),
    ],
)
def test_known_levels(name, lzeq_db, laeq_db):
    outcome = analysed(known(name), pa_per_unit=2 * np.sqrt(2))
    assert outcome.values["lzeq_db"] == pytest.approx(lzeq_db, abs=0.1)
    assert outcome.values["laeq_db"] == pytest.approx(laeq_db, abs=0.1)
    assert not {"wind", "speech", "clipped"} & set(codes(outcome))


def test_bands_match_an_analysers():
    path = known("electric_motor_vibration_3oct_oros.txt").path
    theirs = dict(np.loadtxt(path, skiprows=2, encoding="latin1"))
    outcome = analysed(known("electric_motor_vibration_signal.uff"))
    assert codes(outcome) == ["not_pressure"]
    for hz in (1250, 2500, 4000, 5000, 10_000):
        assert outcome.values[f"band_{hz}_dbfs"] == pytest.approx(
            20 * np.log10(theirs[hz]), abs=0.5
        )


@pytest.mark.parametrize("rate_hz", RATES_HZ)
def test_the_filter_follows_the_iec_table(rate_hz):
    hz, a_db = np.array([row for row in iec_table() if row[0] < 0.46 * rate_hz]).T
    response = signal.freqz_sos(a_filter(rate_hz), hz, fs=rate_hz)[1]
    assert 20 * np.log10(np.abs(response)) == pytest.approx(a_db, abs=0.2)


def test_tones_are_weighted_as_the_iec_table_says(tmp_path):
    for hz, a_db in iec_table()[::3]:
        values = analysed(recorded(tmp_path, tone(hz, 3, 44_100), 44_100)).values
        assert values["laeq_dbfs"] - values["level_dbfs"] == pytest.approx(a_db, abs=0.3)


def test_an_uncalibrated_level_is_another_quantity(tmp_path):
    outcome = analysed(recorded(tmp_path, tone(1000)), speed_kmh=80)
    assert outcome.values["level_dbfs"] == pytest.approx(-20, abs=0.01)
    assert not [name for name in [*outcome.values, *outcome.rows[0]] if name.endswith("_db")]


@pytest.mark.parametrize(
    ("given", "correction_db"),
    [
        ({"speed_kmh": 80}, 0),
        ({"speed_kmh": 40}, 9.03),
        ({"speed_kmh": 100, "reference_speed_kmh": 50, "speed_coefficient": 20}, -6.02),
    ],
)
def test_speed_correction_of_the_bands_in_range(tmp_path, given, correction_db):
    sound = recorded(tmp_path, tone(500, 4) + tone(200, 4) + tone(6300, 4))
    outcome = analysed(sound, pa_per_unit=10, **given)
    assert column(outcome, "cpx_db") == pytest.approx(93.98 - 3.2 + correction_db, abs=0.1)


def test_a_rate_without_the_upper_bands_gives_no_corrected_level(tmp_path):
    outcome = analysed(recorded(tmp_path, tone(500, 2, 8000), 8000), speed_kmh=80)
    assert "cpx_dbfs" not in outcome.values
    assert "rate_too_low" in codes(outcome)


def test_frames_do_not_depend_on_the_blocks():
    samples = tyre_noise(2)[:-123].astype(np.float32)

    def frames(size):
        stream = FrameStream(16_000)
        blocks = (samples[first : first + size] for first in range(0, len(samples), size))
        return Frames.joined(
            [part for each in blocks for part in stream.feed(each)] + stream.finish()
        )

    whole, pieces = frames(10**6), frames(333)
    assert whole.seconds.sum() == pytest.approx(len(samples) / 16_000)
    for each in fields(Frames):
        # The first frame has no past, so its voicing is zero but for rounding.
        zero = 1e-4 if each.name == "voicing" else 1e-12
        assert getattr(pieces, each.name) == pytest.approx(getattr(whole, each.name), 2e-3, zero)


@pytest.mark.parametrize(
    "given",
    [
        {"pa_per_unit": 10},
        {"pa_per_unit_by_channel": "3 10"},
        {"sensitivity_mv_pa": 50, "full_scale_v": 0.5},
    ],
)
def test_each_way_to_calibrate(tmp_path, given):
    sound = recorded(tmp_path, np.column_stack([tone(1000, rms=0.5), tone(1000)]))
    assert analysed(sound, channel=2, **given).values["laeq_db"] == pytest.approx(93.98, abs=0.01)


def test_a_calibrators_tone_is_found_between_its_handling_noise(tmp_path):
    knocks = 4 * tyre_noise(1)
    calibrator = recorded(tmp_path, np.r_[knocks, tone(1002.3, 3, rms=0.3), knocks], name="cal.wav")
    sound = recorded(tmp_path, tone(1000, 6, rms=0.03) + tyre_noise(6) / 100)
    outcome = analysed(calibrator, sound, calibrator_db=114)
    assert outcome.values["lzeq_db"] == pytest.approx(94, abs=0.02)


@pytest.mark.parametrize("samples", [tyre_noise(3), tone(1000, 3, rms=0.8), np.zeros(48_000)])
def test_noise_overload_or_silence_is_no_calibrator(tmp_path, samples):
    calibrator = recorded(tmp_path, samples.clip(-1, 1), subtype="PCM_16", name="cal.wav")
    with pytest.raises(Refusal, match="no steady, pure tone"):
        analysed(recorded(tmp_path, tyre_noise(4)), calibrator, calibrator_db=94)


def test_a_sensitivity_alone_is_asked_about(tmp_path):
    with pytest.raises(NeedsAnswer) as raised:
        analysed(recorded(tmp_path, tone(1000)), sensitivity_mv_pa=50)
    assert raised.value.setting == "full_scale_v"


def test_a_file_in_pascals_is_not_calibrated_twice():
    file = InputFile.at(outside("audio/formats/Sample_UFF58b_bin.uff"))
    rms_pa = np.sqrt(np.mean(next(open_recording(file).blocks()) ** 2))
    outcome = analysed(file, pa_per_unit=50)
    assert outcome.values["lzeq_db"] == pytest.approx(20 * np.log10(rms_pa / 2e-5), abs=0.01)
    assert "calibrated_in_file" in codes(outcome)


@pytest.mark.parametrize(
    "given",
    [
        {"pa_per_unit_by_channel": "50,1"},
        {"pa_per_unit_by_channel": "50 50"},
        {"pa_per_unit": 1, "sensitivity_mv_pa": 50},
        {"end_chainage_m": 100},
        {"start_chainage_m": 0, "end_chainage_m": 5000},
        {"channel": 2},
        {"calibrator_db": 94},
    ],
)
def test_settings_that_cannot_be_right_are_refused(tmp_path, given):
    with pytest.raises(Refusal):
        analysed(recorded(tmp_path, tone(1000)), **given)
