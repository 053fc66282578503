"""Input that the REST framework would let through, and should not."""

import math
from collections.abc import Mapping
from typing import Any

from rest_framework import serializers

OPTIONAL: dict[str, Any] = {"required": False, "allow_null": True}


class Number(serializers.FloatField):
    """The text "nan" would pass any minimum and maximum."""

    def to_internal_value(self, data: Any) -> float:
        value = super().to_internal_value(data)
        if not math.isfinite(value):
            self.fail("invalid")
        return value


class Strict(serializers.Serializer):
    """A misspelt field would otherwise be dropped without a word."""

    def to_internal_value(self, data: Any) -> Any:
        known = [name for name, field in self.fields.items() if not field.read_only]
        if isinstance(data, Mapping) and (unknown := sorted(data.keys() - set(known))):
            fault = f"This cannot be set here. The fields are: {', '.join(known)}."
            raise serializers.ValidationError({unknown[0]: [fault]})
        return super().to_internal_value(data)


def id_field(**options: Any) -> serializers.IntegerField:
    """A larger number would overflow in the database."""
    return serializers.IntegerField(min_value=1, max_value=2**62, **options)


def valid_data(serializer: serializers.BaseSerializer) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data
