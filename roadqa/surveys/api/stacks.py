"""A site's layers, and the sections where they differ."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.projects.models import Layer, LayerSection
from roadqa.surveys import stacks
from roadqa.surveys.api import serializers
from roadqa.surveys.api.base import WorksView


class StackView(WorksView):
    filter_backends = []
    pagination_class = None

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        # Another project's site is a 404, whatever the body holds.
        self.site()


class LayerView(StackView):
    """From the bottom up. One with records, surveys or plan rows cannot be deleted."""

    queryset = Layer.objects.none()
    serializer_class = serializers.StackLayerSerializer
    lookup_url_kwarg = "layer_id"

    def get_queryset(self) -> QuerySet[Layer]:
        return self.site().layers.all()

    def perform_create(self, serializer: Any) -> None:
        layer = serializer.instance or Layer()
        serializer.instance = stacks.save_layer(self.site(), layer, **serializer.validated_data)

    perform_update = perform_create

    def perform_destroy(self, instance: Layer) -> None:
        stacks.remove_layer(instance)


class Layers(LayerView, generics.ListCreateAPIView):
    pass


class LayerDetail(LayerView, generics.RetrieveUpdateDestroyAPIView):
    pass


class StartStack(LayerView):
    @extend_schema(
        request=serializers.StackStartSerializer,
        responses={201: serializers.StackLayerSerializer(many=True)},
    )
    def post(self, request: Request, **kwargs: Any) -> Response:
        """Gives a site with no layers those of a preset or of another site."""
        stacks.start_stack(self.site(), **self.given(serializers.StackStartSerializer))
        return Response(self.get_serializer(self.get_queryset(), many=True).data, 201)


class SectionView(StackView):
    """Stretches where a layer has another width, thickness, density or mix, or is left out."""

    queryset = LayerSection.objects.none()
    serializer_class = serializers.LayerSectionSerializer
    lookup_url_kwarg = "section_id"

    def get_queryset(self) -> QuerySet[LayerSection]:
        sections = LayerSection.objects.filter(layer__site=self.site())
        return sections.prefetch_related("layer__site__project")

    def perform_create(self, serializer: Any) -> None:
        # What a replacement leaves out is blank, as in a new one.
        section = LayerSection(pk=serializer.instance and serializer.instance.pk)
        stacks.save_sections(self.site(), [section], **serializer.validated_data)
        serializer.instance = section

    perform_update = perform_create

    def perform_destroy(self, instance: LayerSection) -> None:
        stacks.remove_section(instance)


class Sections(SectionView, generics.ListCreateAPIView):
    pass


class SectionDetail(SectionView, generics.RetrieveUpdateDestroyAPIView):
    http_method_names = ["get", "head", "put", "delete"]
