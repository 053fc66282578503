from dataclasses import replace

import numpy as np
import pytest
import soxr
from scipy.signal import butter, sosfilt

from tests.workers.acoustics.classifier.models import by_second, listened
from tests.workers.acoustics.classifier.simulated import NAMES, drive_over, heard, seconds_of
from workers.acoustics.classifier.classifier import classifier_of
from workers.acoustics.classifier.features import ROWS, picture_of_clip
from workers.acoustics.classifier.listening import Listener
from workers.acoustics.simulation import steady_speed
from workers.refusals import CannotRead

RATE_HZ = 16_000


@pytest.fixture(scope="module")
def dense():
    return heard(drive_over(NAMES[:1], steady_speed(60), 150, seed=9))


def said(verdicts):
    return {(each.surface, each.reason) for each in verdicts}


@pytest.mark.parametrize("speed_kmh", [48, 60, 75])
def test_another_drive_is_classified_at_other_speeds_too(model, speed_kmh):
    drive = drive_over(NAMES[::-1], steady_speed(speed_kmh), 100, seed=2)
    names, spans_s = zip(*seconds_of(drive), strict=True)
    verdicts = listened(model, heard(drive), RATE_HZ).verdicts(spans_s, [speed_kmh] * len(names))
    assert tuple(each.surface for each in verdicts) == names
    assert all(each.distance < 1 and 1 / 3 < each.confidence <= 1 for each in verdicts)


def test_each_window_gets_what_it_would_alone(model, dense):
    shared = listened(model, dense, RATE_HZ).window_probabilities()
    picture = picture_of_clip(dense, RATE_HZ)[:ROWS]
    assert len(shared) == 896  # 9 s holds this many of 0.05 s, 0.01 s apart.
    windows = np.stack([picture[:, 4 * number : 4 * number + 20] for number in range(896)])
    assert shared == pytest.approx(classifier_of(model).probabilities(windows), abs=1e-4)


def test_blocks_gain_and_sample_rate_change_nothing(model, dense):
    listener = Listener(model, 44_100)
    for block in np.array_split(soxr.resample(dense, RATE_HZ, 44_100) / 5000, 37):
        listener.feed(block)
    listener.finish()
    verdicts = listener.verdicts([(start, start + 1) for start in range(9)])
    assert said(verdicts) == {("Dense asphalt", "")}
    distances = [each.distance for each in by_second(model, dense, RATE_HZ)]
    assert [each.distance for each in verdicts] == pytest.approx(distances, abs=0.03)


def test_a_live_stream_is_answered_before_it_ends(model, dense):
    listener = Listener(model, RATE_HZ)
    listener.feed(dense)
    assert 5 <= listener.heard_s <= 9
    assert said(listener.verdicts([(3, 4)])) == {("Dense asphalt", "")}


def test_short_clips_and_spans(model, dense):
    assert said(by_second(model, dense[:11_000], RATE_HZ)) == {("Dense asphalt", "")}
    assert said(listened(model, dense, RATE_HZ).verdicts([(8.99, 9)])) == {("Dense asphalt", "")}
    for count in (0, 1, 7000):
        assert said(by_second(model, dense[:count], RATE_HZ)) == {("unknown", "too_short")}


def test_strange_sound_is_unknown(model, dense):
    strange = [
        heard(drive_over(["Snow"], steady_speed(60), 60)),
        np.random.default_rng(0).normal(size=50_000),
        np.sin(np.arange(50_000) / 3),
        # Another microphone, with no bass.
        sosfilt(butter(2, 300, "highpass", fs=RATE_HZ, output="sos"), dense),
    ]
    for samples in strange:
        assert said(by_second(model, samples, RATE_HZ)) == {("unknown", "unlike_training")}
    assert said(by_second(model, np.zeros(50_000), RATE_HZ)) == {("unknown", "silent")}


def test_a_strange_second_spoils_only_itself_and_a_lone_familiar_one_is_not_trusted(model, dense):
    noise = np.random.default_rng(0).normal(size=len(dense))
    is_fifth = np.arange(len(dense)) // RATE_HZ == 4
    spoilt = by_second(model, np.where(is_fifth, noise, dense), RATE_HZ)
    assert [each.surface == "unknown" for each in spoilt] == [n == 4 for n in range(9)]
    lone = by_second(model, np.where(is_fifth, dense, noise), RATE_HZ)
    assert {each.surface for each in lone} == {"unknown"}


def test_another_rig_or_a_far_speed_is_unknown(model, dense):
    assert said(by_second(model, dense, RATE_HZ, "van")) == {("Dense asphalt", "")}
    assert said(by_second(model, dense, RATE_HZ, "trailer")) == {("unknown", "other_rig")}
    verdicts = listened(model, dense, RATE_HZ).verdicts([(1, 2)] * 4, [39, 91, None, np.nan])
    assert [each.reason for each in verdicts] == ["other_speed", "other_speed", "", ""]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("classes.json", b"{"),
        ("classes.json", b'{"kinds": [["a", ""], ["b", ""]], "rigs": []}'),
        ("memory.safetensors", b"damaged"),
        ("weights.safetensors", b""),
    ],
)
def test_a_damaged_model_is_refused(model, name, content):
    with pytest.raises(CannotRead, match="damaged"):
        classifier_of(replace(model, files=model.files | {name: content}))
