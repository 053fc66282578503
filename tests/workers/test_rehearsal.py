import pytest

from workers.rehearsal import rehearse


def test_the_rehearsal_goes_all_the_way_to_a_depth():
    # The MPD of a long sine wave is its amplitude.
    assert rehearse().values["mpd_mm"] == pytest.approx(1, abs=0.1)
