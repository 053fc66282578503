"""`lot`: percent within limits, from a table of values."""

from collections.abc import Sequence

from workers.contract import InputFile, Notice, Outcome, Progress, only_file
from workers.statistics.lots.pwl import FEWEST_VALUES, percent_within, spread
from workers.statistics.lots.rounding import margin
from workers.statistics.lots.sheet import read_values
from workers.statistics.lots.spec import LotSettings


def lot(files: Sequence[InputFile], settings: LotSettings, _: Progress) -> Outcome:
    values, column, notices = read_values(only_file(files), settings.value_column)
    mean, sd = float(values.mean()), spread(values)
    found: dict[str, float | None] = {"n": len(values), "mean": mean, "sd": sd}
    found["pwl_pct"] = percent_within(values, settings.lower, settings.upper)
    outside = 0
    for name, bound, sign in (("q_lower", settings.lower, 1), ("q_upper", settings.upper, -1)):
        if bound is not None:
            found[name] = sign * (mean - bound) / sd if sd else None
            outside += int((sign * margin(values, bound) < 0).sum())
    found |= {"least": float(values.min()), "greatest": float(values.max()), "n_outside": outside}
    if len(values) < FEWEST_VALUES:
        message = f"Percent within limits needs {FEWEST_VALUES} values or more. Add tests."
        notices.append(Notice("too_few", message))
    elif not sd:
        message = (
            "All the values are equal, so the lot is taken as wholly within or wholly outside."
        )
        notices.append(Notice("no_spread", message))
    known = {name: value for name, value in found.items() if value is not None}
    return Outcome(known, warnings=notices, inferred={"value_column": column})
