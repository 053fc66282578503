"""Which of a lot's measurements may count for a limit, and why each of the others may not."""

import numpy as np

from roadqa.acceptance.lots.evidence import Evidence, Rows
from roadqa.acceptance.lots.verdicts import REASONS
from roadqa.acceptance.models import Limit, Lot
from roadqa.projects.road import road_of

# A measurement's reason is a place in this list, and 0 where it counts.
CODES = ["", *REASONS]
# A run's lengths stretch a little when it is fitted to its markers.
LENGTH_TOLERANCE = 1.1
# Such values are not of the lot's surface, so they point to nothing.
OFF_THE_LOT = ("lane", "layer", "mix", "relaid")


def sift(evidence: Evidence, lot: Lot, limit: Limit, rows: Rows) -> None:
    """Adds `reason`, `is_on_lot`, and `is_in_scope` for those known to be of its layer and mix."""
    _settle_lane(lot, rows)
    layer, mix = evidence.layer_code(lot.layer or limit.layer), lot.mix_id or limit.mix_id or 0
    under = evidence.paving.under(lot, layer, rows)
    own_layer = np.where(rows["is_layer_stated"] | (under.layer == 0), rows["layer"], under.layer)
    is_recorded = ~rows["is_laying_stated"] & (under.laid_day > 0)
    laid_day = np.where(is_recorded, under.laid_day, rows["laid_day"])
    faults = {
        "indicative": rows["is_indicative"],
        "relaid": under.is_ended,
        "method": ~rows["is_deciding"],
        "lane": (rows["lane"] == 0) & bool(lot.lane_id or limit.averaging_m),
        "layer": (own_layer != layer) & (own_layer != 0) & bool(layer),
        "no_layer": (own_layer == 0) & bool(layer),
        "mix": (rows["mix"] != mix) & ((rows["mix"] != 0) | (not lot.mix_id)) & bool(mix),
        "undated": under.is_in_doubt,
        "unapproved": ~rows["is_approved"],
        "purpose": ~rows["has_purpose"],
        **_age_faults(limit, rows["day"], laid_day),
        **_length_faults(limit, rows["length_mm"]),
    }
    rows["reason"] = np.zeros(len(own_layer), int)
    for name, is_so in reversed(faults.items()):
        rows["reason"][is_so] = CODES.index(name)
    rows["is_on_lot"] = ~np.logical_or.reduce([faults[name] for name in OFF_THE_LOT])
    rows["is_in_scope"] = rows["is_on_lot"] & ~faults["no_layer"] & ~faults["indicative"]


def _settle_lane(lot: Lot, rows: Rows) -> None:
    lanes = road_of(lot.site).lanes
    if len(lanes) == 1:
        rows["lane"][:] = next(iter(lanes))


def _age_faults(limit: Limit, day: np.ndarray, laid_day: np.ndarray) -> dict[str, np.ndarray]:
    if not limit.youngest_days and limit.oldest_days is None:
        return {}
    age, oldest = day - laid_day, np.inf if limit.oldest_days is None else limit.oldest_days
    is_outside = (age < (limit.youngest_days or 0)) | (age > oldest)
    return {"no_age": (day == 0) | (laid_day == 0), "age": is_outside}


def _length_faults(limit: Limit, length_mm: np.ndarray) -> dict[str, np.ndarray]:
    if limit.averaging_m is None:
        return {}
    return {"coarse": (length_mm == 0) | (length_mm > limit.averaging_m * 1000 * LENGTH_TOLERANCE)}
