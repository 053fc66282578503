"""CSV that a spreadsheet opens without running any of its text."""

from typing import Any

FORMULA_STARTS = ("=", "+", "-", "@")


def inert(cell: Any) -> Any:
    """Numbers pass unchanged, so a negative one stays a number."""
    if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS):
        return f"'{cell}"
    return cell
