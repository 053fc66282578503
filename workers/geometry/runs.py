"""From a vehicle's odometer to distance along the centreline."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

LARGEST_ODOMETER_ERROR = 0.10
TRAVEL_SIGNS = {"increasing": 1, "decreasing": -1}


def run_to_road(
    run_m: ArrayLike, start_m: float, direction: str, markers: Sequence[Sequence[float]] = ()
) -> np.ndarray:
    """`markers` pair an odometer reading with the road distance known to be there.

    A lone marker is paired with the start. Two or more fix the run without it.
    """
    run, sign = np.asarray(run_m, dtype=float), TRAVEL_SIGNS[direction]
    pairs = {(float(on_run), float(on_road)) for on_run, on_road in markers}
    if len(pairs) == 1 and min(pairs)[0] != 0:
        pairs.add((0.0, start_m))
    if len(pairs) < 2:
        return (min(pairs)[1] if pairs else start_m) + sign * run
    on_run, on_road = np.array(sorted(pairs)).T
    _check_markers(on_run, on_road, direction)
    scale = (on_road[-1] - on_road[0]) / (on_run[-1] - on_run[0])
    beyond = run - np.clip(run, on_run[0], on_run[-1])
    return np.interp(run, on_run, on_road) + scale * beyond


def _check_markers(on_run: np.ndarray, on_road: np.ndarray, direction: str) -> None:
    if not np.isfinite([on_run, on_road]).all():
        raise ValueError("Each marker needs a distance on the run and a chainage.")
    gained = np.diff(on_road) * TRAVEL_SIGNS[direction]
    for first, last, road_m in zip(on_run[:-1], on_run[1:], gained, strict=True):
        driven_m, between = last - first, f"Between {first:.1f} m and {last:.1f} m of the run"
        if driven_m == 0:
            raise ValueError(f"Two markers are at {first:.1f} m of the run. Remove one of them.")
        if road_m <= 0:
            raise ValueError(
                f"{between} the chainage is not {direction}, though that is the run's direction. "
                "Change the direction, or check the markers."
            )
        if abs(driven_m - road_m) > LARGEST_ODOMETER_ERROR * road_m:
            raise ValueError(
                f"{between} the odometer counts {driven_m:.1f} m and the road {road_m:.1f} m. "
                f"An odometer is not over {LARGEST_ODOMETER_ERROR * 100:.0f} % out: "
                "check the markers and their units."
            )
