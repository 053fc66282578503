"""What the paving record says of the road under each measurement."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from roadqa.acceptance.models import Lot
from roadqa.surveys.models import PavingRecord

# In place of a layer's code, where it was taken up.
BARE = -1


class Work(NamedTuple):
    day: int
    order: int
    layer: int
    kind: str
    from_m: float
    to_m: float


class Under(NamedTuple):
    """For each measurement. `layer` and `laid_day` are 0 where the record is silent."""

    layer: np.ndarray
    laid_day: np.ndarray
    is_ended: np.ndarray
    # It has no date, and may be from before a relaying.
    is_in_doubt: np.ndarray


class Paving:
    def __init__(self, lots: Sequence[Lot], layer_code: Callable[[str], int]):
        self._works: dict[int, list[tuple[int, Work]]] = defaultdict(list)
        self._orders: dict[tuple[int, int], int] = {}
        records = PavingRecord.objects.current().filter(layer__site__in={it.site_id for it in lots})
        names = ("layer__site", "lane", "date", "layer__order", "layer__name", "work")
        for site, lane, date, order, name, *rest in records.values_list(*names, "from_m", "to_m"):
            self._works[site].append((lane, Work(date.toordinal(), order, layer_code(name), *rest)))
            self._orders[site, layer_code(name)] = order
        for works in self._works.values():
            # Within a day, what is taken up goes before what is laid.
            works.sort(key=lambda it: (it[1].day, not _is_removal(it[1]), it[1].order))

    def under(self, lot: Lot, layer: int, rows: dict[str, np.ndarray]) -> Under:
        """Work on `layer` or one beneath it ends earlier results. With no layer, any work does."""
        count, day = len(rows["day"]), rows["day"]
        found = Under(*np.zeros((2, count), int), *np.zeros((2, count), bool))
        is_gone, was_laid = np.zeros((2, count), bool)
        middle_m = lot.from_m + (rows["from_mm"] + rows["to_mm"]) / 2000
        latest_day = np.where(day > 0, day, rows["sent_day"])
        own_order = self._orders.get((lot.site_id, layer), np.inf)
        for lane, work in self._works.get(lot.site_id, ()):
            if work.to_m < lot.from_m or work.from_m > lot.to_m:
                continue
            on_it = (middle_m >= work.from_m) & (middle_m < work.to_m)
            on_it &= (rows["lane"] == lane) | (rows["lane"] == 0)
            by_then = on_it & (work.day <= day)
            found.layer[by_then] = BARE if _is_removal(work) else work.layer
            if work.order <= own_order:
                is_again = was_laid | (work.kind != PavingRecord.Work.LAID)
                found.laid_day[by_then] = work.day
                found.is_ended[on_it & (work.day > latest_day)] = True
                found.is_in_doubt[on_it & (day == 0) & is_again] = True
                is_gone[on_it] = _is_removal(work) & (day[on_it] == work.day)
                was_laid |= on_it & (work.layer == layer)
        found.is_ended[is_gone] = True
        self._apply_own_date(lot, found, day, latest_day)
        return found

    @staticmethod
    def _apply_own_date(lot: Lot, found: Under, day: np.ndarray, latest_day: np.ndarray) -> None:
        if lot.laid_on:
            found.is_ended[latest_day < lot.laid_on.toordinal()] = True
            found.is_in_doubt[day == 0] = True
            np.maximum(found.laid_day, lot.laid_on.toordinal(), out=found.laid_day)


def _is_removal(work: Work) -> bool:
    return work.kind == PavingRecord.Work.REMOVED
