"""The API's description. It takes seconds to work out, and only changes with the code."""

from functools import cache
from typing import Any

from drf_spectacular.generators import SchemaGenerator


class KeptSchema(SchemaGenerator):
    def get_schema(self, request: Any = None, public: bool = False) -> dict[str, Any]:
        return _schema()


@cache
def _schema() -> dict[str, Any]:
    return SchemaGenerator().get_schema(public=True)
