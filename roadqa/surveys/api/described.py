"""Describes dataclasses to the schema, so that a figure is named in one place only."""

import datetime as dt
from functools import cache
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from rest_framework import serializers

FIELDS: dict[Any, Any] = {
    bool: serializers.BooleanField,
    int: serializers.IntegerField,
    float: serializers.FloatField,
    str: serializers.CharField,
    dt.date: serializers.DateField,
}


@cache
def described(shape: Any) -> Any:
    fields = {name: _field(hint) for name, hint in get_type_hints(shape).items()}
    name = f"Progress{shape.__name__.removeprefix('Progress')}"
    return type(name, (serializers.Serializer,), fields | {"__doc__": shape.__doc__})


def _field(hint: Any, **options: Any) -> Any:
    if get_origin(hint) is UnionType:
        return _field(next(it for it in get_args(hint) if it is not NoneType), allow_null=True)
    if get_origin(hint) is list:
        return serializers.ListField(child=_field(get_args(hint)[0]), **options)
    return (FIELDS.get(hint) or described(hint))(**options)
