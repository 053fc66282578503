"""The pooled records, the shared lists and the consortium's models."""

from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.interlab import exploring, exports, lists, shared_models
from roadqa.interlab.access import ConsortiumApiView
from roadqa.interlab.api import serializers as shapes
from roadqa.interlab.api.consortia import checked
from roadqa.interlab.api.contributions import PAGING, paged
from roadqa.interlab.effects import additive_effects
from roadqa.interlab.showing import KINDS
from roadqa.ui.api import AnyAccept

FILTERS = [shapes.PoolFilters]


class SearchView(ConsortiumApiView):
    @property
    def search(self) -> exploring.Search:
        return exploring.Search(self.seat, checked(shapes.PoolFilters, self.request.query_params))


class Records(SearchView):
    @extend_schema(parameters=[*FILTERS, *PAGING], responses=shapes.PooledRecords)
    def get(self, request: Request, consortium_id: int) -> Response:
        return paged(request, self.search)


class Matrix(SearchView):
    @extend_schema(parameters=FILTERS, responses=shapes.PoolMatrix)
    def get(self, request: Request, consortium_id: int) -> Response:
        """For one protocol and one treatment. The answer lists the others."""
        return Response(exploring.matrix(self.search))


class Distribution(SearchView):
    @extend_schema(parameters=FILTERS, responses=shapes.PoolDistribution)
    def get(self, request: Request, consortium_id: int) -> Response:
        return Response(exploring.distribution(self.search))


class Effects(SearchView):
    @extend_schema(parameters=FILTERS, responses=shapes.PoolEffects)
    def get(self, request: Request, consortium_id: int) -> Response:
        """Each additive's gain over the same test without it, with a 95 % interval."""
        return Response(additive_effects(self.search))


class Export(AnyAccept, SearchView):
    @extend_schema(parameters=FILTERS, responses={(200, "application/octet-stream"): bytes})
    def get(self, request: Request, consortium_id: int, ending: str) -> HttpResponseBase:
        """The ending is csv, xlsx or zip."""
        return exports.response(self.consortium, self.search.records(), ending)


class Image(AnyAccept, ConsortiumApiView):
    @extend_schema(operation_id="pool_image", responses={(200, "image/*"): bytes})
    def get(self, request: Request, consortium_id: int, record: str, name: str) -> HttpResponseBase:
        """The name is photo.jpg, thumbnail.jpg, stones.png, classes.png or labels.png."""
        # Not as a file, whose time would tell when it was contributed.
        content = exports.image_content(self.seat, record, name)
        kind = "image/png" if name.endswith(".png") else "image/jpeg"
        return HttpResponse(content, kind, headers={"Cache-Control": "private, no-cache"})


def _known(kind: str) -> str:
    if kind not in KINDS:
        raise Http404(f"The lists are {', '.join(KINDS)}.")
    return kind


class SharedList(ConsortiumApiView):
    @extend_schema(responses=shapes.ListEntry(many=True))
    def get(self, request: Request, consortium_id: int, kind: str) -> Response:
        return Response(lists.entries_of(self.consortium, _known(kind)))

    @extend_schema(request=shapes.ListEntryName, responses=shapes.ListEntry(many=True))
    def post(self, request: Request, consortium_id: int, kind: str) -> Response:
        lists.add_entry(self.seat, _known(kind), **checked(shapes.ListEntryName, request.data))
        return self.get(request, consortium_id, kind)


class Merge(ConsortiumApiView):
    @extend_schema(request=shapes.ListMerge, responses=shapes.ListEntry(many=True))
    def post(self, request: Request, consortium_id: int, kind: str) -> Response:
        given = checked(shapes.ListMerge, request.data)
        if given["into"]:
            lists.merge_entries(self.seat, _known(kind), **given)
        else:
            lists.separate_entry(self.seat, _known(kind), given["name"])
        return Response(lists.entries_of(self.consortium, kind))


class Models(ConsortiumApiView):
    @extend_schema(responses=shapes.ConsortiumModel(many=True))
    def get(self, request: Request, consortium_id: int) -> Response:
        models = self.consortium.shared_models.select_related("job")
        return Response(list(map(shared_models.described, models)))

    @extend_schema(request=shapes.SharedTraining, responses={202: shapes.ConsortiumModel})
    def post(self, request: Request, consortium_id: int) -> Response:
        model = shared_models.start_training(
            self.seat, **checked(shapes.SharedTraining, request.data)
        )
        return Response(shared_models.described(model), 202)


class TakeModel(ConsortiumApiView):
    write_standing = "member"

    @extend_schema(request=None, responses={202: shapes.ModelTaken})
    def post(self, request: Request, consortium_id: int, number: int) -> Response:
        """Adds it to your laboratory's own models, where it can be validated and promoted."""
        model = get_object_or_404(self.consortium.shared_models, number=number)
        job = shared_models.take_model(self.seat, model)
        return Response({"project": job.project_id, "job": job.pk}, 202)
