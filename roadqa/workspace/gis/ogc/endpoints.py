import json
from collections.abc import Collection as Names
from typing import Any

from django.db.models import BigIntegerField
from django.http import HttpResponse, JsonResponse
from django.urls import reverse
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from roadqa.accounts.authentication import TokenAsPassword
from roadqa.projects.access import ProjectApiView
from roadqa.ui.api import AnyAccept
from roadqa.workspace.gis.ogc import describing
from roadqa.workspace.gis.ogc.asking import CRS84, Parameters, systems_of
from roadqa.workspace.gis.ogc.collection import Collection
from roadqa.workspace.gis.ogc.describing import COLLECTIONS, GEOJSON, JSON, PARAMETERS, link


def answers(name: str, media_type: str = JSON) -> Any:
    responses = {(200, media_type): OpenApiTypes.OBJECT}
    return extend_schema(operation_id=f"ogc_{name}", tags=["ogc"], responses=responses)


class OgcView(AnyAccept, ProjectApiView):
    # The first names the challenge of a 401, and a GIS answers only this one.
    authentication_classes = [TokenAsPassword, *ProjectApiView.authentication_classes]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if unknown := request.query_params.keys() - {"f", *self.parameters()}:
            known = ", ".join(sorted({"f", *self.parameters()}))
            raise ValidationError({min(unknown): f"There is no such parameter. Use {known}."})
        if request.query_params.get("f", "json") not in PARAMETERS["f"]["enum"]:
            raise ValidationError({"f": "The only format is json."})

    def parameters(self) -> Names[str]:
        return ()

    def handle_exception(self, exc: Exception) -> Response:
        """The standard's `code` and `description` stand beside the API's usual `error`."""
        response = super().handle_exception(exc)
        error = response.data["error"]
        response.data |= {"code": error["code"], "description": error["message"]}
        return response

    @property
    def root(self) -> str:
        path = reverse("api-ogc", args=[self.project.pk])
        return self.request.build_absolute_uri(path).rstrip("/")

    @property
    def collection(self) -> Collection:
        if self.kwargs["collection"] not in COLLECTIONS:
            raise NotFound(f"There is no such collection. Choose from {', '.join(COLLECTIONS)}.")
        return COLLECTIONS[self.kwargs["collection"]]

    def described(self, *collections: Collection) -> list[describing.Document]:
        systems = list(systems_of(self.project))
        return [describing.described(it, self.project, self.root, systems) for it in collections]

    def geojson(self, unclosed: str, **members: Any) -> HttpResponse:
        """Features are text already, so the other members are joined on."""
        headers = {"Content-Crs": f"<{self.request.query_params.get('crs') or CRS84}>"}
        return HttpResponse(f"{unclosed},{json.dumps(members)[1:]}", GEOJSON, headers=headers)


class LandingPage(OgcView):
    @answers("landing_page")
    def get(self, request: Request, **kwargs: Any) -> Response:
        """OGC API Features starts here. `api` below it defines each collection's parameters."""
        return Response(describing.landing_page(self.project, self.root))


class Definition(OgcView):
    @answers("definition", describing.OPENAPI)
    def get(self, request: Request, **kwargs: Any) -> HttpResponse:
        document = describing.definition(self.project, self.root)
        return JsonResponse(document, content_type=describing.OPENAPI)


class Conformance(OgcView):
    @answers("conformance")
    def get(self, request: Request, **kwargs: Any) -> Response:
        return Response({"conformsTo": describing.CONFORMS_TO})


class Collections(OgcView):
    @answers("collections")
    def get(self, request: Request, **kwargs: Any) -> Response:
        links = [link(f"{self.root}/collections", "self")]
        return Response({"links": links, "collections": self.described(*COLLECTIONS.values())})


class OneCollection(OgcView):
    @answers("collection")
    def get(self, request: Request, **kwargs: Any) -> Response:
        return Response(self.described(self.collection)[0])


class Queryables(OgcView):
    @answers("queryables", describing.SCHEMA)
    def get(self, request: Request, **kwargs: Any) -> HttpResponse:
        document = describing.queryables(self.collection, self.root)
        return JsonResponse(document, content_type=describing.SCHEMA)


class Items(OgcView):
    def parameters(self) -> Names[str]:
        return [*PARAMETERS, *self.collection.queryables]

    @answers("items", GEOJSON)
    def get(self, request: Request, **kwargs: Any) -> HttpResponse:
        """Takes `bbox`, `datetime`, `limit`, `crs`, `bbox-crs` and the collection's queryables."""
        query, here = request.query_params, request.build_absolute_uri()
        features, matched, after = self.collection.page(
            Parameters(self.project, query).asked(), query
        )
        links = [link(here, "self", GEOJSON)]
        if after:
            links.append(link(replace_query_param(here, "after", after), "next", GEOJSON))
        return self.geojson(
            f'{{"type":"FeatureCollection","features":[{",".join(features)}]',
            **({} if matched is None else {"numberMatched": matched}),
            numberReturned=len(features),
            timeStamp=timezone.now().isoformat(timespec="seconds"),
            links=links,
        )


class Item(OgcView):
    def parameters(self) -> Names[str]:
        return ["crs"]

    @answers("item", GEOJSON)
    def get(self, request: Request, feature: int, **kwargs: Any) -> HttpResponse:
        asked = Parameters(self.project, request.query_params).asked()
        text = feature <= BigIntegerField.MAX_BIGINT and self.collection.item(asked, feature)
        if not text:
            raise NotFound(f"{self.collection.title} has no feature {feature}.")
        links = [
            link(request.build_absolute_uri(), "self", GEOJSON),
            link(f"{self.root}/collections/{self.collection.name}", "collection"),
        ]
        return self.geojson(text[:-1], links=links)
