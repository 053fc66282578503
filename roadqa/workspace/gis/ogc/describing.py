"""The documents that describe the service: collections, queryables and the API's definition."""

from typing import Any

from roadqa.projects.models import Project
from roadqa.workspace.gis.ogc.asking import CRS84, DEFAULT_LIMIT, MOST_ITEMS
from roadqa.workspace.gis.ogc.collection import Collection, OutlineCollection, TestCollection
from roadqa.workspace.gis.ogc.measurements import MEASUREMENTS
from roadqa.workspace.gis.outlines import OUTLINES

Document = dict[str, Any]

JSON, GEOJSON, SCHEMA = "application/json", "application/geo+json", "application/schema+json"
OPENAPI = "application/vnd.oai.openapi+json;version=3.0"
CONFORMS_TO = [
    *(
        f"http://www.opengis.net/spec/ogcapi-features-1/1.0/conf/{it}"
        for it in ("core", "oas30", "geojson")
    ),
    "http://www.opengis.net/spec/ogcapi-features-2/1.0/conf/crs",
]
COLLECTIONS: dict[str, Collection] = {
    it.name: it
    for it in (*MEASUREMENTS, TestCollection(), *map(OutlineCollection, OUTLINES.values()))
}
_ADDRESS = {"type": "string", "format": "uri"}
PARAMETERS: dict[str, Document] = {
    "limit": {"type": "integer", "minimum": 1, "maximum": MOST_ITEMS, "default": DEFAULT_LIMIT},
    "bbox": {"type": "array", "minItems": 4, "maxItems": 6, "items": {"type": "number"}},
    "bbox-crs": _ADDRESS,
    "datetime": {"type": "string"},
    "after": {"type": "string", "description": "Where a page starts. Follow the `next` link."},
    "crs": _ADDRESS,
    "f": {"type": "string", "enum": ["json", "geojson"]},
}


def link(href: str, rel: str, media_type: str = JSON) -> Document:
    return {"href": href, "rel": rel, "type": media_type}


def landing_page(project: Project, root: str) -> Document:
    return {
        "title": project.name,
        "description": "Sites, tests, measurements, lots and as-built layers. Numbers are metric.",
        "links": [
            link(f"{root}/", "self"),
            link(f"{root}/api", "service-desc", OPENAPI),
            link(f"{root}/conformance", "conformance"),
            link(f"{root}/collections", "data"),
        ],
    }


def described(collection: Collection, project: Project, root: str, systems: list[str]) -> Document:
    own = f"{root}/collections/{collection.name}"
    return {
        "id": collection.name,
        "title": collection.title,
        "description": collection.description,
        "itemType": "feature",
        "crs": systems,
        "storageCrs": CRS84,
        **_extent(collection, project),
        "links": [
            link(own, "self"),
            link(f"{own}/items", "items", GEOJSON),
            link(f"{own}/queryables", "http://www.opengis.net/def/rel/ogc/1.0/queryables", SCHEMA),
        ],
    }


def _extent(collection: Collection, project: Project) -> Document:
    box, (first, last) = collection.extent(project)
    extent: Document = {} if None in box else {"spatial": {"bbox": [box], "crs": CRS84}}
    if first:
        extent["temporal"] = {"interval": [[f"{first}T00:00:00Z", f"{last}T23:59:59Z"]]}
    return {"extent": extent} if extent else {}


def queryables(collection: Collection, root: str) -> Document:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$id": f"{root}/collections/{collection.name}/queryables",
        "type": "object",
        "title": collection.title,
        "properties": {name: {"type": kind} for name, kind in collection.queryables.items()},
        "additionalProperties": False,
    }


def definition(project: Project, root: str) -> Document:
    """In OpenAPI 3.0, which the standard names. QGIS and GDAL take filters and limits from it."""
    paths = {path: _get(JSON) for path in ("/", "/conformance", "/collections")}
    paths["/api"] = _get(OPENAPI)
    for collection in COLLECTIONS.values():
        paths |= _paths(collection)
    return {
        "openapi": "3.0.3",
        "info": {"title": project.name, "version": "1"},
        "servers": [{"url": root}],
        "paths": paths,
        "security": [{"bearer": []}, {"basic": []}],
        "components": {
            "parameters": {name: _parameter(name, it) for name, it in PARAMETERS.items()},
            "securitySchemes": {it: {"type": "http", "scheme": it} for it in ("bearer", "basic")},
        },
    }


def _paths(collection: Collection) -> dict[str, Document]:
    own = f"/collections/{collection.name}"
    filters = [_parameter(name, {"type": it}) for name, it in collection.queryables.items()]
    feature_id = {"name": "featureId", "in": "path", "required": True, "schema": {"type": "string"}}
    return {
        own: _get(JSON),
        f"{own}/queryables": _get(SCHEMA),
        f"{own}/items": _get(GEOJSON, *(_shared(it) for it in PARAMETERS if it != "f"), *filters),
        f"{own}/items/{{featureId}}": _get(GEOJSON, feature_id, _shared("crs")),
    }


def _parameter(name: str, schema: Document) -> Document:
    form = {"in": "query", "required": False, "style": "form", "explode": False}
    return {"name": name, **form, "schema": schema}


def _shared(name: str) -> Document:
    return {"$ref": f"#/components/parameters/{name}"}


def _get(media_type: str, *parameters: Document) -> Document:
    def answer(description: str, kind: str = JSON) -> Document:
        return {"description": description, "content": {kind: {"schema": {"type": "object"}}}}

    responses = {
        "200": answer("What was asked for.", media_type),
        "400": answer("A parameter is unknown, or its value is wrong."),
        "401": answer("The token is missing, unknown or revoked."),
        "404": answer("There is no such thing, or you may not see it."),
    }
    return {"get": {"parameters": [*parameters, _shared("f")], "responses": responses}}
