"""Settings are free-form JSON until a method is known, so their size and shape are bounded here."""

import io
import math
from collections.abc import Mapping
from typing import IO, Any

from rest_framework.exceptions import APIException, ParseError
from rest_framework.parsers import JSONParser

MAX_JSON_BYTES = 256 * 1024
MAX_DEPTH = 8
TOO_DEEP = f"The JSON is nested more than {MAX_DEPTH} levels deep, which no setting needs."


class JsonTooLarge(APIException):
    status_code = 413
    default_code = "request_too_large"
    default_detail = (
        f"A submission's JSON may be at most {MAX_JSON_BYTES // 1024} kB. Send the files as "
        "uploads, and name them here by their ids."
    )


class BoundedJsonParser(JSONParser):
    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        body = stream.read(MAX_JSON_BYTES + 1)
        if len(body) > MAX_JSON_BYTES:
            raise JsonTooLarge
        try:
            parsed = super().parse(io.BytesIO(body), media_type, parser_context)
        except RecursionError:
            raise ParseError(TOO_DEEP) from None
        _check_storable(parsed, MAX_DEPTH)
        return parsed


def _check_storable(value: Any, levels_left: int) -> None:
    if isinstance(value, dict | list):
        if levels_left == 0:
            raise ParseError(TOO_DEEP)
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_storable(part, levels_left - 1)
    elif isinstance(value, float) and not math.isfinite(value):
        raise ParseError("The JSON holds a number that is too large.")
    elif isinstance(value, str) and any(c == "\0" or "\ud800" <= c <= "\udfff" for c in value):
        raise ParseError("The JSON holds a null or half a surrogate pair. Send plain UTF-8 text.")
