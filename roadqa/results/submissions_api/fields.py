"""Objects that pydantic checks, described in the OpenAPI schema by their own models."""

from collections.abc import Callable
from typing import Any

from drf_spectacular.extensions import OpenApiSerializerFieldExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ResolvedComponent
from pydantic import BaseModel
from rest_framework import serializers

from roadqa.results.details import Details
from roadqa.results.registry import METHODS


class ModelledField(serializers.DictField):
    def __init__(self, models: Callable[[], list[type[BaseModel]]], **options: Any):
        super().__init__(**options)
        self.models = models


def settings_field(**options: Any) -> ModelledField:
    return ModelledField(lambda: [method.spec.settings for method in METHODS.values()], **options)


def details_field(**options: Any) -> ModelledField:
    return ModelledField(lambda: [Details], **options)


class ModelledFieldSchema(OpenApiSerializerFieldExtension):
    target_class = ModelledField

    def map_serializer_field(self, auto_schema: AutoSchema, direction: Any) -> dict[str, Any]:
        return {"anyOf": [_reference(auto_schema, model) for model in self.target.models()]}


def _reference(auto_schema: AutoSchema, model: type[BaseModel]) -> dict[str, Any]:
    name = model.__name__
    schema = model.model_json_schema(ref_template=f"#/components/schemas/{name}{{model}}")
    for part_name, part in schema.pop("$defs", {}).items():
        _register(auto_schema, name + part_name, part)
    for setting in schema["properties"].values():
        if "enum" in setting:
            # A bare enum would be lifted out under its field's name, which other parts use too.
            setting["anyOf"] = [{"enum": setting.pop("enum")}]
    return _register(auto_schema, name, schema)


def _register(auto_schema: AutoSchema, name: str, schema: dict[str, Any]) -> dict[str, Any]:
    component = ResolvedComponent(name, ResolvedComponent.SCHEMA, schema=schema, object=name)
    auto_schema.registry.register_on_missing(component)
    return component.ref
