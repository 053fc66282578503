from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import generics
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.accounts.api.account import UserApiView
from roadqa.projects.access import ProjectApiView
from roadqa.projects.models import Role
from roadqa.results.models import OwnQuantity
from roadqa.specimens.models import ColumnMapping
from roadqa.specimens.settings import methods, quantities
from roadqa.specimens.settings.own_line import fit_own_line
from roadqa.ui.serializers import OPTIONAL

FILE_COUNT = inline_serializer("FilesRerun", {"files": s.IntegerField()})


class MethodSettingsSerializer(s.Serializer):
    """Null puts a setting back to its default. The limits are the methods' own."""

    mtd_conversion = s.CharField(help_text="astm, iso or own.", **OPTIONAL)
    mtd_intercept_mm = s.FloatField(**OPTIONAL)
    mtd_slope = s.FloatField(**OPTIONAL)
    reporting_length_m = s.FloatField(**OPTIONAL)
    spike_factor = s.FloatField(**OPTIONAL)
    temperature_table = s.ListField(
        child=s.ListField(child=s.FloatField()), help_text="Pairs of °C and BPN to add.", **OPTIONAL
    )
    swing_count = s.IntegerField(**OPTIONAL)
    swing_tolerance_bpn = s.FloatField(**OPTIONAL)
    scale_bar_mm = s.FloatField(help_text="As measured on the printed photo frame.", **OPTIONAL)
    outdated_files = s.ListField(
        child=s.IntegerField(), read_only=True, help_text="Submissions that used other settings."
    )

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if unknown := self.initial_data.keys() - self.fields.keys():
            raise s.ValidationError({min(unknown): "This is not a setting of the project."})
        return given


class OwnLineSerializer(s.Serializer):
    mpd_source = s.CharField(source="source")
    n = s.IntegerField()
    r_squared = s.FloatField()
    p = s.FloatField()
    intercept_mm = s.FloatField()
    slope = s.FloatField()
    error_mm = s.FloatField(help_text="The standard error of one estimate.")
    published_errors_mm = s.DictField(child=s.FloatField(), help_text="RMS, on the same pairs.")
    mpd_range_mm = s.ListField(child=s.FloatField())


class OwnQuantitySerializer(s.ModelSerializer):
    class Meta:
        model = OwnQuantity
        fields = ["id", "key", "label", "unit", "decimals"]
        extra_kwargs = {
            "key": {
                "required": False,
                "help_text": "Made from the name if left out. It never changes.",
            }
        }


class ColumnMappingSerializer(s.ModelSerializer):
    class Meta:
        model = ColumnMapping
        fields = ["id", "mapping", "answers", "confirmed_at"]


class SettingsView(ProjectApiView, UserApiView):
    filter_backends = []


class MethodSettings(SettingsView):
    """How the project reduces its tests. A change leaves earlier results as they are."""

    serializer_class = MethodSettingsSerializer

    def get(self, request: Request, project_id: int) -> Response:
        outdated = [file.pk for file in methods.outdated_files(self.project)]
        return Response(methods.method_settings(self.project) | {"outdated_files": outdated})

    def patch(self, request: Request, project_id: int) -> Response:
        methods.save_method_settings(self.project, self.validated())
        return self.get(request, project_id)


class Rerun(SettingsView):
    """Analyses again every file that used other settings than the project's."""

    @extend_schema(request=None, responses=FILE_COUNT)
    def post(self, request: Request, project_id: int) -> Response:
        return Response({"files": methods.rerun_outdated_files(self.project, self.user)})


class OwnLine(SettingsView):
    """Sand patch MTD fitted on MPD from the same spots. Nothing is saved."""

    serializer_class = OwnLineSerializer

    def get(self, request: Request, project_id: int) -> Response:
        return Response(self.get_serializer(fit_own_line(self.project)).data)


class QuantityView(SettingsView):
    serializer_class = OwnQuantitySerializer
    queryset = OwnQuantity.objects.none()
    lookup_url_kwarg = "quantity_id"

    def get_queryset(self) -> QuerySet[OwnQuantity]:
        return self.project.organisation.quantities.all()


class Quantities(QuantityView, generics.ListCreateAPIView):
    """The organisation's own quantities. Managers who are its members change them."""

    def perform_create(self, serializer: s.BaseSerializer) -> None:
        serializer.instance = quantities.add_quantity(self.access, **serializer.validated_data)


class Quantity(QuantityView, generics.RetrieveUpdateDestroyAPIView):
    """One with measurements keeps its unit, and cannot be deleted."""

    def perform_update(self, serializer: Any) -> None:
        quantities.edit_quantity(self.access, serializer.instance, **serializer.validated_data)

    def perform_destroy(self, instance: OwnQuantity) -> None:
        quantities.delete_quantity(self.access, instance)


class MappingView(SettingsView):
    read_role = Role.MANAGER
    serializer_class = ColumnMappingSerializer
    queryset = ColumnMapping.objects.none()
    lookup_url_kwarg = "mapping_id"

    def get_queryset(self) -> QuerySet[ColumnMapping]:
        quantities.require_list_rights(self.access)
        return quantities.mappings_of(self.project)


class Mappings(MappingView, generics.ListAPIView):
    """The organisation's remembered column mappings, for managers who are its members."""


class Mapping(MappingView, generics.DestroyAPIView):
    """Forgets a mapping, so that the next table with its headings is asked about."""

    def perform_destroy(self, instance: ColumnMapping) -> None:
        quantities.forget_mapping(self.access, instance)
