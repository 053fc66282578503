import numpy as np
import pytest

from workers.texture.mpd import fill_gaps, segments_of, segments_of_lines


def cosine(spacing_mm, length_mm=2000, amplitude_mm=1.5, wavelength_mm=25):
    distance_mm = np.arange(round(length_mm / spacing_mm) + 1) * spacing_mm
    return amplitude_mm * np.cos(2 * np.pi * distance_mm / wavelength_mm)


def gain(wavelength_mm, bin_mm, continuous):
    """Of digital second-order Butterworth filters, run forward and backward."""

    def ratio(cutoff_mm):
        return np.tan(np.pi * bin_mm / wavelength_mm) / np.tan(np.pi * bin_mm / cutoff_mm)

    high_pass = 1 / (1 + ratio(174.2) ** -4) if continuous else 1
    return high_pass / (1 + ratio(2.4) ** 4)


@pytest.mark.parametrize("bin_mm", [0.5, 1.0])
@pytest.mark.parametrize("wavelength_mm", [4, 10, 50])
def test_a_wave_has_the_depth_of_its_filtered_amplitude(bin_mm, wavelength_mm):
    heights_mm = cosine(bin_mm, amplitude_mm=1, wavelength_mm=wavelength_mm)
    depths_mm = segments_of_lines(heights_mm, bin_mm, continuous=True).depth_mm
    assert depths_mm[8:12] == pytest.approx(gain(wavelength_mm, bin_mm, True), abs=1e-6)


@pytest.mark.parametrize("spacing_mm", [0.0375, 0.1, 0.5, 0.8, 1.0, 1.04])
def test_any_fine_spacing_gives_the_amplitude(spacing_mm):
    segments = segments_of_lines(cosine(spacing_mm, wavelength_mm=50), spacing_mm)
    assert segments.valid_share == 1
    assert segments.mpd_mm == pytest.approx(1.5, abs=0.01)


def test_spot_mode_removes_slope_and_offset():
    heights_mm = cosine(0.5)
    tilted_mm = heights_mm + 40 + 0.05 * np.arange(heights_mm.size)
    level, tilted = segments_of_lines(heights_mm, 0.5), segments_of_lines(tilted_mm, 0.5)
    assert tilted.depth_mm == pytest.approx(level.depth_mm, abs=1e-3)


def test_lines_together_give_what_each_gives_alone():
    random = np.random.default_rng(1)
    lines_mm = random.normal(0, 0.8, (4, 1500))
    lines_mm[random.random(lines_mm.shape) < 0.1] = np.nan
    lines_mm[2] = np.nan
    together = segments_of_lines(lines_mm, 0.2)
    for index, line_mm in enumerate(lines_mm):
        alone = segments_of_lines(line_mm, 0.2)
        assert together[index].depth_mm == pytest.approx(alone.depth_mm)
        assert together[index].valid.tolist() == alone.valid.tolist()
    assert not together[2].valid.any()


@pytest.mark.parametrize(("count", "valid"), [(10, True), (11, False)])
@pytest.mark.parametrize("rows_missing", [False, True])
def test_over_a_tenth_of_dropouts_makes_a_segment_invalid(count, valid, rows_missing):
    heights_mm = cosine(1, 300)
    heights_mm[120 : 120 + count] = np.nan
    kept = np.flatnonzero(~np.isnan(heights_mm) | (not rows_missing))
    segments = segments_of(kept.astype(float), heights_mm[kept], 1.0)
    assert segments.valid.tolist() == [True, valid, True]


@pytest.mark.parametrize(("places", "valid"), [([120], True), ([120, 160], False)])
def test_spikes_are_removed_and_counted_with_their_neighbours(places, valid):
    heights_mm = np.zeros(301)
    heights_mm[places] = 3.0
    segments = segments_of_lines(heights_mm, 1.0)
    assert segments.spike_share[1] == pytest.approx(0.03 * len(places))
    assert segments.valid[1] == valid
    assert segments.depth_mm == pytest.approx(0)


@pytest.mark.parametrize(("length_mm", "count"), [(89, 0), (90, 1), (189, 1), (190, 2)])
def test_a_last_segment_must_be_nine_tenths_full(length_mm, count):
    assert segments_of_lines(cosine(1, length_mm), 1.0).depth_mm.size == count


@pytest.mark.parametrize(("lost_mm", "has_result"), [(200, True), (300, False)])
def test_half_the_segments_must_be_valid(lost_mm, has_result):
    heights_mm = cosine(1, 400)
    heights_mm[:lost_mm] = np.nan
    assert (segments_of_lines(heights_mm, 1.0).mpd_mm is not None) == has_result


def test_gaps_are_bridged_and_ends_held():
    heights_mm = np.array([np.nan, 1, np.nan, np.nan, 4, np.nan])
    assert fill_gaps(heights_mm, np.isnan(heights_mm)).tolist() == [1, 1, 2, 3, 4, 4]
