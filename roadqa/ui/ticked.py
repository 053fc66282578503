"""The rows that a page acts on, as their ids in a form or an address."""

from django.core.exceptions import BadRequest

MOST_IDS = 5000


def ids_in(*texts: str) -> list[int]:
    """Each text is one id, or several joined by commas. Acting on only some would mislead."""
    parts = ",".join(texts).split(",", MOST_IDS)
    if len(parts) > MOST_IDS:
        raise BadRequest(f"Choose at most {MOST_IDS:,} at a time.")
    return [int(part) for part in parts if part.isascii() and part.isdigit() and len(part) < 19]
