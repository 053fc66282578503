"""A site's stationing as engineers state it: a start, an end, and back = ahead equations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from django.core.exceptions import ValidationError

from roadqa.projects.models import Site
from workers.geometry.alignment import LONGEST_ROAD_M
from workers.geometry.stations import END_TOLERANCE_M, Equation, Stationing, format_station


@dataclass(frozen=True)
class StatedEquation:
    back_m: float
    ahead_m: float
    increasing: bool = True


def stationing_of(site: Site) -> Stationing:
    return Stationing.from_json(site.length_m, site.start_station_m, site.equations)


def stated_equations(stationing: Stationing) -> list[StatedEquation]:
    stated, last = [], Equation(0.0, stationing.start_station_m)
    for equation in sorted(stationing.equations, key=lambda each: each.distance_m):
        back_m = last.ahead_m + _sign(last) * (equation.distance_m - last.distance_m)
        stated.append(StatedEquation(back_m, equation.ahead_m, equation.increasing))
        last = equation
    return stated


def placed_equations(
    start_station_m: float, stated: Sequence[StatedEquation], unit: str
) -> tuple[Equation, ...]:
    placed = [Equation(0.0, start_station_m)]
    for each in stated:
        distance_m = _distance_after(placed[-1], each.back_m)
        if distance_m < placed[-1].distance_m - END_TOLERANCE_M:
            back, before = (format_station(m, unit) for m in (each.back_m, placed[-1].ahead_m))
            fault = f"The back chainage {back} does not come after {before}."
            raise ValidationError({"equations": f"{fault} List the equations along the road."})
        distance_m = max(distance_m, placed[-1].distance_m)
        placed.append(Equation(distance_m, each.ahead_m, each.increasing))
    return tuple(placed[1:])


def ending_at(stationing: Stationing, end_station_m: float, unit: str) -> Stationing:
    last = max(
        reversed((Equation(0.0, stationing.start_station_m), *stationing.equations)),
        key=lambda each: each.distance_m,
    )
    length_m = _distance_after(last, end_station_m)
    if length_m <= last.distance_m:
        fault = f"The end must come after {format_station(last.ahead_m, unit)}."
        raise ValidationError({"end_station_m": fault})
    return replace(stationing, length_m=length_m)


def check_stationing(stationing: Stationing, unit: str) -> None:
    if stationing.length_m > LONGEST_ROAD_M:
        raise ValidationError(
            f"That makes the road {stationing.length_m / 1000:,.0f} km long, and the limit is "
            f"{LONGEST_ROAD_M / 1000:,.0f} km. Check the numbers."
        )
    distances_m = sorted(each.distance_m for each in stationing.equations)
    for distance_m, stated in zip(distances_m, stated_equations(stationing), strict=True):
        if distance_m > stationing.length_m + END_TOLERANCE_M:
            raise ValidationError(
                f"The station equation at {format_station(stated.back_m, unit)} would lie past "
                "the end of the site. Correct it or remove it."
            )


def same_station(distance_m: float, old: Stationing, new: Stationing) -> float:
    """The new distance of an old one's station. It may lie past an end, so that none is lost."""
    station_m = old.station_at(distance_m)
    if found := new.distances_at(station_m):
        return min(found, key=lambda each: abs(each - distance_m))
    ranges = sorted(
        (Equation(0.0, new.start_station_m), *new.equations), key=lambda each: each.distance_m
    )
    if (before_m := _distance_after(ranges[0], station_m)) < 0:
        return before_m
    for last, following in pairwise(ranges):
        is_past = _distance_after(last, station_m) > following.distance_m
        if is_past and _distance_after(following, station_m) < following.distance_m:
            # An equation skips this station.
            return following.distance_m
    return _distance_after(ranges[-1], station_m)


def _distance_after(equation: Equation, station_m: float) -> float:
    return equation.distance_m + _sign(equation) * (station_m - equation.ahead_m)


def _sign(equation: Equation) -> int:
    return 1 if equation.increasing else -1
