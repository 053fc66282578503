import pytest

from workers.geometry.runs import run_to_road


def test_without_markers_the_odometer_is_trusted():
    assert run_to_road([0, 100], 500, "increasing").tolist() == [500, 600]
    assert run_to_road([0, 100], 500, "decreasing").tolist() == [500, 400]


def test_a_stretched_12_km_run_down_chainage_finds_a_defect():
    def odometer(road_m):
        return (12_500 - road_m) * 1.003

    markers = [(odometer(road_m), road_m) for road_m in (1000, 12_000)]
    defects = [odometer(road_m) for road_m in (12_400, 3210, 500)]
    found = run_to_road(defects, 12_480, "decreasing", markers)
    assert found == pytest.approx([12_400, 3210, 500], abs=1e-6)


def test_a_lone_marker_pairs_with_the_start():
    assert run_to_road([500, 2000], 100, "increasing", [(1000, 1110)]) == pytest.approx([605, 2120])
    assert run_to_road([10], 100, "increasing", [(0, 130)]).tolist() == [140]


def test_each_interval_has_its_own_scale():
    markers = [(0, 0), (100, 102), (200, 200)]
    assert run_to_road([50, 150, 300], 0, "increasing", markers) == pytest.approx([51, 151, 300])


@pytest.mark.parametrize(
    ("markers", "cause"),
    [
        ([(0, 500), (100, 400)], "not increasing"),
        ([(0, 0), (328, 100)], "over 10 %"),
        ([(5, 0), (5, 100)], "Two markers"),
        ([(0, 0), (float("nan"), 100)], "Each marker needs"),
    ],
)
def test_refuses_markers_that_cannot_be_right(markers, cause):
    with pytest.raises(ValueError, match=cause):
        run_to_road([0], 0, "increasing", markers)
