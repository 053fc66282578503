import numpy as np
import pytest
from scipy import signal

from tests.outside_data import outside
from tests.workers.acoustics.drives import analysed, codes, flagged, recorded, tone, tyre_noise
from workers.contract import InputFile
from workers.formats.audio import open_recording
from workers.refusals import Refusal

SECOND = 16_000
TYRE = tyre_noise(20)


def with_added(sound, start_s):
    samples = TYRE.copy()
    samples[start_s * SECOND :][: len(sound)] += sound
    return samples


@pytest.mark.parametrize("over_tyre_db", [0, 10])
def test_real_speech_is_marked_and_is_no_new_surface(tmp_path, over_tyre_db):
    file = InputFile.at(outside("audio/not-tyre/speech-music/198-209-0000.ogg"))
    speech = np.concatenate(list(open_recording(file).mono(0, SECOND, 3, 8)))
    speech *= 0.05 / speech.std() * 10 ** (over_tyre_db / 20)
    outcome = analysed(recorded(tmp_path, with_added(speech, 8)), speed_kmh=72)
    marked = flagged(outcome, "speech")
    assert {8, 9, 10, 11, 12} <= set(marked) <= set(range(7, 14))
    assert [outcome.rows[index]["cpx_dbfs"] for index in marked] == [None] * len(marked)
    assert outcome.values["section_count"] == 1


def test_a_gust_is_marked(tmp_path):
    noise = np.random.default_rng(0).normal(size=3 * SECOND)
    gust = signal.sosfilt(signal.butter(2, 80, fs=SECOND, output="sos"), noise)
    outcome = analysed(recorded(tmp_path, with_added(0.15 * gust / gust.std(), 5)), speed_kmh=72)
    assert flagged(outcome, "wind") == [5, 6, 7]
    assert codes(outcome) == ["steady_speed_assumed", "wind"]


@pytest.mark.parametrize(("ceiling", "subtype"), [(1, "PCM_16"), (0.4, "PCM_24"), (3, "FLOAT")])
def test_overload_is_marked_at_any_ceiling(tmp_path, ceiling, subtype):
    samples = ceiling * with_added(12 * TYRE[: 2 * SECOND], 4).clip(-1, 1)
    assert flagged(analysed(recorded(tmp_path, samples, subtype=subtype)), "clipped") == [4, 5]


@pytest.mark.parametrize(
    ("samples", "subtype"),
    [(40 * TYRE, "FLOAT"), (TYRE / 300, "PCM_16"), (tone(1000), "PCM_16"), (tone(160), "PCM_16")],
)
def test_loud_floats_quiet_noise_and_tones_are_not_overload(tmp_path, samples, subtype):
    assert codes(analysed(recorded(tmp_path, samples, subtype=subtype))) == []


def test_a_slow_drive_keeps_its_levels_but_is_not_corrected(tmp_path):
    outcome = analysed(recorded(tmp_path, TYRE), speed_kmh=30)
    assert len(flagged(outcome, "too_slow")) == len(outcome.rows) == 8
    assert "cpx_dbfs" not in outcome.values
    assert outcome.rows[0]["level_dbfs"] == pytest.approx(-26, abs=1)


def test_a_dropout_has_no_level(tmp_path):
    outcome = analysed(recorded(tmp_path, with_added(-TYRE[3 * SECOND : 5 * SECOND], 3)))
    assert flagged(outcome, "silent") == [3, 4]
    assert outcome.rows[3]["level_dbfs"] is None
    assert outcome.values["section_count"] == 1


@pytest.mark.parametrize("samples", [0 * TYRE, 0 * TYRE + 0.2, np.sign(TYRE) / 32768])
def test_silence_is_refused(tmp_path, samples):
    with pytest.raises(Refusal, match="is silent"):
        analysed(recorded(tmp_path, samples, subtype="PCM_16"))


def test_a_dead_first_channel_is_passed_over(tmp_path):
    outcome = analysed(recorded(tmp_path, np.column_stack([0 * TYRE, TYRE])), microphones="a, rear")
    assert outcome.inferred["channel"] == 2
    assert "channel 2 (rear)" in outcome.warnings[0].message
