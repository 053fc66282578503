"""Numbers as people type them, and what each quantity can be."""

import re

from roadqa.interlab.models import RoundItem
from roadqa.interlab.models.rounds import LARGEST, SMALLEST
from workers.formats.cells import has_no_value, parse_number, plain_text, shown
from workers.formats.cells import shows_decimal_comma as has_decimal_comma
from workers.refusals import Refusal

RANGE_OF_UNIT = {"%": (0, 100), "mm": (0, 50), "BPN": (0, 150)}
GRADE_RANGE = (1, 5)


def typed_number(cell: str, place: str) -> float | None:
    """None for a blank. Either decimal mark will do."""
    text = plain_text(cell).removesuffix("%").strip()
    if has_no_value(text):
        return None
    decimal_comma = has_decimal_comma([text]) if "," in text else False
    number = parse_number(text, bool(decimal_comma))
    if number is not None and decimal_comma is not None:
        return number
    if number is not None:
        cause = "can be read in two ways. Write it with a decimal point, or with no comma."
    elif text[:1] in "<>≤≥":
        cause = "is a limit, which cannot be averaged. Give the reading, or leave it blank."
    else:
        cause = "is not a number. Correct it, or leave it blank if there is no result."
    raise Refusal("not_a_number", f"{place}: {shown(cell)} {cause}")


def check_value(item: RoundItem, value: float, place: str) -> None:
    least, most = -LARGEST, LARGEST
    if item.quantity:
        least, most = GRADE_RANGE if item.is_grade else RANGE_OF_UNIT.get(item.unit, (least, most))
    if not least <= value <= most:
        cause = f"{value:g} is outside {least:g} to {most:g} {item.unit}".strip()
        raise Refusal("out_of_range", f"{place}: {cause}. Check the value and its unit.")
    if 0 < abs(value) < SMALLEST:
        raise Refusal("out_of_range", f"{place}: {value:g} is too small. Check its unit.")


def typed_pairs(text: str) -> list[list[float]]:
    """A homogeneity check, as two columns pasted from a spreadsheet."""
    pairs = []
    for number, line in enumerate(text.splitlines(), 1):
        cells = [cell for cell in re.split(r",?[\s;]+", line) if cell]
        values = [typed_number(cell, f"Line {number}") for cell in cells]
        if cells and (len(values) != 2 or None in values):
            cause = "give the item's two results and nothing else, with a space between them."
            raise Refusal("not_a_pair", f"Line {number}: {cause}")
        if cells:
            pairs.append([value for value in values if value is not None])
    return pairs
