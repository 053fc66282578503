"""For the few queries of every request, which take ten times longer to build than to run."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any

from django.db import connection
from django.db.models import QuerySet

# No row has such an id, and no query such a constant.
_FIRST_STAND_IN = -(2**31) + 1
LARGEST_ID = 2**63 - 1


def prepared(
    build: Callable[..., QuerySet[Any, Any]],
) -> Callable[..., tuple[str, tuple[Any, ...]]]:
    """`build` takes ids and nothing else. It gives SQL with its parameters.

    It runs once for each number of ids, so what it builds must not depend on anything else.
    """

    @lru_cache(maxsize=64)
    def compiled(stand_ins: range) -> tuple[str, tuple[Any, ...]]:
        return build(*stand_ins).query.sql_with_params()

    @wraps(build)
    def with_ids(*ids: int) -> tuple[str, tuple[Any, ...]]:
        stand_ins = range(_FIRST_STAND_IN, _FIRST_STAND_IN + len(ids))
        sql, parameters = compiled(stand_ins)
        # A larger number, which SQLite would refuse, finds nothing.
        given = {it: pk if pk <= LARGEST_ID else it for it, pk in zip(stand_ins, ids, strict=True)}
        return sql, tuple(given.get(each, each) for each in parameters)

    return with_ids


def fetched(query: tuple[str, tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    """A prepared query's rows. Only numbers and text come alike from every database."""
    with connection.cursor() as cursor:
        cursor.execute(*query)
        return cursor.fetchall()
