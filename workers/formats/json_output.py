"""JSON for plots and rows, which has null where there is no number."""

import json
from typing import Any

import numpy as np


def plain(values: np.ndarray, decimals: int | None = None) -> list[Any]:
    if decimals is not None:
        values = values.astype(float).round(decimals)
    return np.where(np.isfinite(values), values.astype(object), np.array(None)).tolist()


def json_of(content: dict[str, Any] | list[Any]) -> bytes:
    return json.dumps(content, separators=(",", ":"), allow_nan=False).encode()
