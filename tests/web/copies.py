"""More of everything: each row of each table, copied. A new table is covered by itself."""

import copy
import itertools
import uuid
from contextlib import suppress
from graphlib import TopologicalSorter

from django.apps import apps
from django.db import IntegrityError, models, transaction

# Rows of these are not shown, or there is only ever one.
LEFT_ALONE = ("accounts.Installation", "jobs.Agreement", "jobs.Turn")
_serials = itertools.count(1000)


def tables():
    """Each after those that it cannot do without."""
    own = [it for it in apps.get_models() if it.__module__.startswith("roadqa.")]
    needs = {
        table: {it.related_model for it in table._meta.fields if it.is_relation and not it.null}
        for table in own
    }
    ordered = TopologicalSorter(needs).static_order()
    return [it for it in ordered if it in own and it._meta.label not in LEFT_ALONE]


class Copier:
    """A copy keeps its parents where it can, so that whatever lists the original lists it too."""

    def __init__(self):
        self.copies = {}

    def copy_all(self, originals):
        for row in originals:
            self.copy_of(row)

    def copy_of(self, row):
        key = type(row), row.pk
        if key not in self.copies:
            self.copies[key] = None
            made = [twin for change in self._changes(row) if (twin := _saved(row, change))]
            self.copies[key] = made[-1] if made else None
        return self.copies[key]

    def _changes(self, row):
        """A row that only joins others, such as a role, is copied once for each of them."""
        always, joins = {}, []
        for fields in _unique_sets(type(row)):
            plain = [it for it in fields if not it.is_relation and not it.choices]
            if plain:
                always[plain[-1].attname] = _another(plain[-1], getattr(row, plain[-1].attname))
            elif len(fields) == 1:
                always |= self._other_parent(row, fields[0])
            else:
                joins += [self._other_parent(row, it) for it in fields if it.is_relation]
        return [always | join for join in joins or [{}]]

    def _other_parent(self, row, field):
        parent = getattr(row, field.name)
        twin = parent and self.copy_of(parent)
        return {field.attname: twin and twin.pk}


def _unique_sets(table):
    meta = table._meta
    named = [it.fields for it in meta.constraints if getattr(it, "fields", None)]
    sets = [[meta.get_field(name) for name in names] for names in (*named, *meta.unique_together)]
    return sets + [[it] for it in meta.fields if it.unique and not it.auto_created]


def _another(field, value):
    serial = next(_serials)
    if isinstance(field, models.UUIDField):
        return uuid.uuid4()
    if isinstance(value, str):
        return f"{serial}{value}"[: field.max_length]
    return None if value is None else serial


def _saved(row, changes):
    twin = copy.copy(row)
    twin.pk, twin._state.adding, twin._state.fields_cache = None, True, {}
    vars(twin).update(changes)
    with suppress(IntegrityError), transaction.atomic():
        return type(row)._base_manager.bulk_create([twin])[0]
    return None
