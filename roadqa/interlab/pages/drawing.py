"""Laying the pool's answers out for a page. Positions are in percent of a chart's size."""

from collections import Counter
from typing import Any
from urllib.parse import urlencode

from django.http import QueryDict

MOST_ROWS, MOST_COLUMNS, MOST_LABORATORIES = 40, 12, 40
# The share of the scale at which a cell gets the next shade.
SHADE_STEPS = (0.3, 0.5, 0.65, 0.8, 0.9)
Answer = dict[str, Any]


def laid_out_matrix(answer: Answer, query: QueryDict) -> Answer:
    cells = {(it["aggregate"], it["source"], it["binder"]): it for it in answer["cells"]}
    stones: Counter[tuple[str, str]] = Counter()
    binders: Counter[str] = Counter()
    for (aggregate, source, binder), cell in cells.items():
        stones[aggregate, source] += cell["n"]
        binders[binder] += cell["n"]
    shown_stones = dict(stones.most_common(MOST_ROWS))
    columns = sorted(dict(binders.most_common(MOST_COLUMNS)), key=str.casefold)
    rows = [
        {
            "aggregate": stone[0],
            "source": stone[1],
            "query": _narrowed(query, answer, aggregate=stone[0]),
            "cells": [_cell(cells.get((*stone, binder)), answer, query) for binder in columns],
        }
        for stone in stones
        if stone in shown_stones
    ]
    is_cut = len(stones) > MOST_ROWS or len(binders) > MOST_COLUMNS
    return {"columns": columns, "rows": rows, "is_cut": is_cut}


def _cell(cell: Answer | None, answer: Answer, query: QueryDict) -> Answer | None:
    if cell is None:
        return None
    low, high = _ends(answer)
    shade = sum((cell["mean"] - low) / (high - low) >= step for step in SHADE_STEPS)
    names = {name: cell[name] for name in ("aggregate", "source", "binder") if cell[name]}
    return cell | {"shade": shade, "query": _narrowed(query, answer, view="distribution", **names)}


def _narrowed(query: QueryDict, answer: Answer, **names: str) -> str:
    chosen = {name: answer[name] for name in ("protocol", "treatment")}
    return urlencode({name: it for name, it in query.items() if it} | chosen | names)


def laid_out_distribution(answer: Answer) -> Answer:
    bins, (low, high) = answer["bins"], _ends(answer)
    tallest, width = max(1, *(each["n"] for each in bins)), 100 / len(bins)
    words = {number: rating for rating, number in answer["grades"].items()}

    def at(value: float) -> float:
        return width / 2 + (100 - width) * (value - low) / (high - low)

    def bar(count: int) -> dict[str, float]:
        return {"top": 100 - 90 * count / tallest, "height": 90 * count / tallest}

    bars = [
        each
        | {"at": at(each["value"]), "left": at(each["value"]) - 0.45 * width, "width": 0.9 * width}
        | {"all": bar(each["n"]), "mine": bar(each["my_n"])}
        | {"name": words.get(each["value"], f"{each['value']:g}")}
        | {"is_tick": bool(words) or each["value"] % 20 == 0}
        for each in bins
    ]
    everyone = answer["laboratories"]
    largest = sorted(everyone, key=lambda it: (not it["is_mine"], -it["n"]))[:MOST_LABORATORIES]
    marks = ("least", "lower_quartile", "median", "upper_quartile", "most")
    boxes = [
        it | {"at": {name: at(it[name]) for name in marks}} for it in everyone if it in largest
    ]
    return {"bars": bars, "boxes": boxes, "is_cut": len(boxes) < len(everyone)}


def laid_out_effects(answer: Answer) -> Answer:
    marks, effects = ("lower", "gain", "upper"), answer["effects"]
    ends = [0, *(each[name] for each in effects for name in marks if each[name] is not None)]
    low, span = min(ends), max(ends) - min(ends) or 1

    def at(value: float) -> float:
        return 4 + 92 * (value - low) / span

    rows = [it | {"at": {n: at(it[n]) for n in marks if it[n] is not None}} for it in effects]
    return {"rows": rows, "zero": at(0)}


def _ends(answer: Answer) -> tuple[float, float]:
    grades = answer["grades"].values() or (0, 100)
    return min(grades), max(grades)
