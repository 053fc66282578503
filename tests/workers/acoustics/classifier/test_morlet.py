import numpy as np
import pytest
from scipy.signal import fftconvolve

from workers.acoustics.classifier import paper
from workers.acoustics.classifier.features import COLUMNS_PER_S, FREQUENCIES_HZ
from workers.acoustics.classifier.morlet import ScalogramStream, scalogram


def noise(count):
    return np.random.default_rng(1).standard_normal(count).astype(np.float32)


def convolved(samples, rate_hz, frequency_hz):
    """|W| by the wavelet's definition, scaled so that a tone reads its RMS."""
    scale = 6 * rate_hz / (2 * np.pi * frequency_hz)
    t = np.arange(-int(7 * scale), int(7 * scale) + 1) / scale
    wavelet = np.exp(-(t**2) / 2 + 6j * t) / (scale * np.sqrt(np.pi))
    return np.abs(fftconvolve(samples.astype(float), wavelet, "same"))


def column_rms(magnitudes, per_column):
    """By the trapezium rule over every sample."""
    power = (magnitudes[:-1] ** 2 + magnitudes[1:] ** 2) / 2
    whole = len(power) // per_column * per_column
    return np.sqrt(power[:whole].reshape(-1, per_column).mean(axis=1))


@pytest.mark.parametrize(
    ("frequencies_hz", "columns_per_s"),
    [(FREQUENCIES_HZ, COLUMNS_PER_S), (np.geomspace(20, 15_000, 12), 10)],
)
def test_it_is_within_1_percent_of_direct_convolution(frequencies_hz, columns_per_s):
    samples = noise(5 * 51_200)
    found = np.sqrt(scalogram(samples, 51_200, frequencies_hz, columns_per_s))
    inner = slice(columns_per_s // 2, 9 * columns_per_s // 2)
    for row, frequency_hz in zip(found, frequencies_hz, strict=True):
        direct = column_rms(convolved(samples, 51_200, frequency_hz), 51_200 // columns_per_s)
        assert np.abs(row[inner] - direct[inner]).max() < 0.01 * direct[inner].mean()


@pytest.mark.parametrize("rate_hz", [8000, 11_025, 15_625, 44_100, 96_000])
def test_a_tone_reads_its_mean_square_and_a_click_its_time_at_any_rate(rate_hz):
    time_s = np.arange(13 * rate_hz) / rate_hz
    samples = 0.2 * np.sin(2 * np.pi * 200 * time_s)
    samples[round(12.00125 * rate_hz)] += 1
    tone, clicks, past_nyquist = scalogram(samples, rate_hz, [200, 2500, 1e6], 400)
    assert len(tone) == 13 * 400
    assert tone[100:4700] == pytest.approx(0.02, rel=1e-3)
    assert clicks[100:-100].argmax() + 100 == 12 * 400
    assert not past_nyquist.any()


def test_blocks_of_any_length_give_the_same_columns():
    samples = noise(200_000)
    stream = ScalogramStream(22_050, FREQUENCIES_HZ, 400)
    parts = [stream.feed(block) for block in np.split(samples, [0, 1, 700, 90_000, 199_999])]
    whole = scalogram(samples, 22_050, FREQUENCIES_HZ, 400)
    assert np.array_equal(np.hstack([*parts, stream.finish()]), whole)


@pytest.mark.parametrize(("count", "columns"), [(0, 0), (1, 0), (40, 1), (799, 19)])
def test_a_very_short_sound_gives_its_whole_columns(count, columns):
    assert scalogram(noise(count), 16_000, FREQUENCIES_HZ, 400).shape == (32, columns)


def test_the_papers_picture_is_the_same_wavelet_in_128_colours():
    window = noise(2240)
    window -= window.mean()
    direct = np.stack([convolved(window, 44_800, each) for each in paper.FREQUENCIES_HZ])
    direct = direct.reshape(64, 224, 10).mean(axis=2)
    levels = paper.levels_of(window[None], 44_800)
    assert np.abs(levels[0] - 127 * direct / direct.max()).mean() < 1
    assert levels.max() == 127
    assert paper.images_of(levels).shape == (1, 224, 224, 3)
