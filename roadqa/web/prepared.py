"""For the queries of busy pages, which take ten times longer to build than to run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import QuerySet
from django.db.models.query import get_related_populators

# No row has such an id, and no query such a constant.
_FIRST_STAND_IN = -(2**31) + 1
LARGEST_ID = 2**63 - 1

Query = tuple[str, tuple[Any, ...]]


class _Compiled:
    """A queryset's SQL, and what the queryset would make of each row. With no ids it has none."""

    def __init__(self, queryset: QuerySet[Any, Any]):
        self.compiler: Any = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        try:
            self.sql, self.parameters = self.compiler.as_sql()
        except EmptyResultSet:
            self.sql, self.parameters = "", ()
            return
        select, shape = self.compiler.select, self.compiler.klass_info
        self.converters = self.compiler.get_converters([column for column, *_ in select])
        self.model = queryset.model if queryset.query.default_cols else None
        if self.model:
            self.own = slice(shape["select_fields"][0], shape["select_fields"][-1] + 1)
            self.names = [column.target.attname for column, *_ in select[self.own]]
            # The stubs describe a later Django, in which this takes a fourth argument.
            self.related = get_related_populators(shape, select, DEFAULT_DB_ALIAS)  # type: ignore[call-arg]

    def read(self, cells: Sequence[Any]) -> Any:
        [values] = self.compiler.apply_converters([cells], self.converters)
        if self.model is None:
            return tuple(values)
        instance = self.model.from_db(DEFAULT_DB_ALIAS, self.names, values[self.own])
        for populator in self.related:
            populator.populate(values, instance)
        for name, at in self.compiler.annotation_col_map.items():
            setattr(instance, name, values[at])
        return instance


@dataclass(frozen=True)
class Unread:
    """A row as the database gave it, and so a key for whatever is worked out from it alone."""

    cells: tuple[Any, ...]
    _compiled: _Compiled = field(compare=False)

    def read(self) -> Any:
        return self._compiled.read(self.cells)

    def cell(self, name: str) -> Any:
        """A number or text among its model's own fields."""
        return self.cells[self._compiled.own][self._compiled.names.index(name)]


class Prepared:
    def __init__(self, build: Callable[..., QuerySet[Any, Any]]):
        self._compiled = lru_cache(maxsize=128)(lambda *stand_ins: _Compiled(build(*stand_ins)))

    def __call__(self, *keys: int | str) -> Query:
        return self._bound(keys)[1]

    def rows(self, *keys: int | str) -> list[Any]:
        """Models, with what they select and annotate, or the tuples of a `values_list`."""
        compiled, query = self._bound(keys)
        return [compiled.read(cells) for cells in fetched(query)]

    def first(self, *keys: int | str) -> Any:
        return next(iter(self.rows(*keys)), None)

    def unread(self, *keys: int | str) -> list[Unread]:
        compiled, query = self._bound(keys)
        return [Unread(cells, compiled) for cells in fetched(query)]

    def _bound(self, keys: Sequence[int | str]) -> tuple[_Compiled, Query]:
        given: dict[int | str, int | str] = {}
        for stand_in, key in enumerate(keys, _FIRST_STAND_IN):
            if isinstance(key, str):
                given[str(stand_in)] = key
            else:
                # A larger number, which SQLite would refuse, finds nothing.
                given[stand_in] = key if key <= LARGEST_ID else stand_in
        compiled = self._compiled(*given)
        return compiled, (compiled.sql, tuple(given.get(it, it) for it in compiled.parameters))


def prepared(build: Callable[..., QuerySet[Any, Any]]) -> Prepared:
    """`build` takes ids, or text to match exactly, and nothing else. It prefetches nothing.

    It runs once for each number of them, so what it builds must not depend on anything else.
    """
    return Prepared(build)


def fetched(query: Query) -> list[tuple[Any, ...]]:
    """A prepared query's rows. Only numbers and text come alike from every database."""
    if not query[0]:
        return []
    with connection.cursor() as cursor:
        cursor.execute(*query)
        return cursor.fetchall()
