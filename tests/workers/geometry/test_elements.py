import numpy as np
import pytest

from tests.outside_data import outside
from workers.geometry.elements import TRANSITIONS, arc, transition

RADII = ["-1000_-300", "-300_-1000", "-300_-inf", "-inf_-300"]


@pytest.mark.parametrize("radii", RADII + [radii.replace("-", "") for radii in RADII])
def test_clothoids_match_the_published_tables(radii):
    metre, x, y = np.loadtxt(outside(f"roads/clothoids/Clothoid_100.0_{radii}_1_Meter.txt")).T
    curvatures = (1 / float(radius) for radius in radii.split("_"))
    curve = transition(100, *curvatures, TRANSITIONS["clothoid"])
    assert abs(curve.end - complex(x[-1], y[-1])) < 1e-9
    assert np.abs(np.interp(metre, curve.distance_m, curve.points) - (x + 1j * y)).max() < 0.0021


@pytest.mark.parametrize(
    ("kind", "share"),
    [
        ("clothoid", 1 / 6),
        ("bloss", 3 / 20),
        ("cosine", 1 / 4 - 1 / np.pi**2),
        ("sinusoid", 1 / 6 - 1 / (4 * np.pi**2)),
        ("biquadratic", 7 / 48),
    ],
)
def test_a_flat_transition_ends_its_known_share_of_l_squared_over_r_aside(kind, share):
    curve = transition(100, 0, 1 / 10_000, TRANSITIONS[kind])
    assert curve.end.imag == pytest.approx(share, rel=1e-3)


def test_chords_stay_near_the_arc():
    points = arc(50, 0, np.pi).points
    assert 50 - np.abs(points[1:] + points[:-1]).min() / 2 <= 0.002
