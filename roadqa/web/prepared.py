"""For the few queries of every request, which take ten times longer to build than to run."""

from collections.abc import Callable
from functools import cache, wraps
from inspect import signature
from typing import Any

from django.db.models import QuerySet

# No row has such an id, and no query such a constant.
_FIRST_STAND_IN = -(2**31) + 1
LARGEST_ID = 2**63 - 1


def prepared(
    build: Callable[..., QuerySet[Any, Any]],
) -> Callable[..., tuple[str, tuple[Any, ...]]]:
    """`build` takes ids and nothing else. It runs once, and then gives SQL with its parameters."""
    stand_ins = [_FIRST_STAND_IN + place for place in range(len(signature(build).parameters))]
    compiled = cache(lambda: build(*stand_ins).query.sql_with_params())

    @wraps(build)
    def with_ids(*ids: int) -> tuple[str, tuple[Any, ...]]:
        sql, parameters = compiled()
        # A larger number, which SQLite would refuse, finds nothing.
        given = {it: pk if pk <= LARGEST_ID else it for it, pk in zip(stand_ins, ids, strict=True)}
        return sql, tuple(given.get(each, each) for each in parameters)

    return with_ids
