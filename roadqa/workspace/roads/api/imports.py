"""Looking at a road file's alignments, and making sites of them."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.projects.models import Role
from roadqa.projects.place_serializer import ProjectSite
from roadqa.results.models import Submission
from roadqa.workspace.roads import previews
from roadqa.workspace.roads.api.serializers import SiteSerializer, keep_length, pairs
from roadqa.workspace.roads.api.sites import RoadView
from roadqa.workspace.roads.importing import (
    LONGEST_NAME,
    MOST_SITES_AT_ONCE,
    NO_CRS,
    Choice,
    import_alignments,
)
from roadqa.workspace.roads.listing import sites_of
from workers.geometry.crs import LONGEST_DEFINITION


class LengthsSerializer(serializers.Serializer):
    name = serializers.CharField()
    length_m = serializers.FloatField(allow_null=True, help_text="Null while the unit is unknown.")
    length = serializers.CharField(help_text="In the project's units.")
    chainage = serializers.CharField(help_text="First and last station, in the project's units.")


class AlignmentSerializer(LengthsSerializer):
    crs = serializers.CharField(allow_null=True)
    has_stations = serializers.BooleanField(help_text="True for a design, which has its own.")
    equation_count = serializers.IntegerField()
    warnings = serializers.ListField(child=serializers.CharField())
    site = serializers.IntegerField(allow_null=True, help_text="The site already made from it.")
    proposed_site = serializers.IntegerField(
        allow_null=True, help_text="A site that it may be for."
    )


class RoadFileSerializer(serializers.Serializer):
    alignments = AlignmentSerializer(many=True)
    refusals = serializers.ListField(child=serializers.CharField())


class CoordinateSystemSerializer(serializers.Serializer):
    code = serializers.CharField()
    name = serializers.CharField()
    area = serializers.CharField()
    note = serializers.CharField()


class PreviewedSerializer(LengthsSerializer):
    system = CoordinateSystemSerializer(required=False, allow_null=True)
    coordinates = pairs("A simplified line.", required=False, allow_null=True)
    problem = serializers.CharField(required=False, help_text="Why the system does not fit.")


class InSystemSerializer(serializers.Serializer):
    crs = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=LONGEST_DEFINITION,
        help_text=f"Blank is the file's own. `{NO_CRS}` keeps the chainage only, off the map.",
    )


class PreviewSerializer(InSystemSerializer):
    alignments = serializers.ListField(child=serializers.CharField(), max_length=MOST_SITES_AT_ONCE)


class ChoiceSerializer(serializers.Serializer):
    alignment = serializers.CharField()
    name = serializers.CharField(
        required=False, max_length=LONGEST_NAME, help_text="Of a new site. The alignment's if none."
    )
    site = ProjectSite(required=False, allow_null=True, help_text="A site that takes its geometry.")
    keep_length = keep_length()


class ImportSerializer(InSystemSerializer):
    sites = serializers.ListField(
        child=ChoiceSerializer(), min_length=1, max_length=MOST_SITES_AT_ONCE
    )


class SystemSearchSerializer(serializers.Serializer):
    q = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=LONGEST_DEFINITION,
        help_text="Words, a code, or a latitude and longitude near the road. Blank for proposals.",
    )


class ImportView(RoadView):
    read_role = Role.MANAGER
    pagination_class = None

    def submission(self) -> Submission:
        submissions = self.project.submissions.filter(method="road")
        return get_object_or_404(submissions, pk=self.kwargs["submission_id"])


class RoadImport(ImportView):
    serializer_class = ImportSerializer

    @extend_schema(responses=RoadFileSerializer)
    def get(self, request: Request, project_id: int, submission_id: int) -> Response:
        """The alignments in a submission of the `road` method."""
        return Response(previews.describe_file(self.submission()))

    @extend_schema(responses={201: SiteSerializer(many=True)})
    def post(self, request: Request, project_id: int, submission_id: int) -> Response:
        """Makes each alignment a new site, or gives it to an existing one. All or nothing."""
        submission, given = self.submission(), self.validated()
        choices = [Choice(**each) for each in given["sites"]]
        made = import_alignments(submission, self.user, choices, given["crs"])
        sites = sites_of(self.project).filter(pk__in=[site.pk for site in made])
        return Response(SiteSerializer(sites, many=True).data, 201)


class RoadPreview(ImportView):
    """Where alignments would lie in a coordinate system. Nothing is saved."""

    serializer_class = PreviewSerializer

    @extend_schema(responses=PreviewedSerializer(many=True))
    def post(self, request: Request, project_id: int, submission_id: int) -> Response:
        submission, given = self.submission(), self.validated()
        return Response(previews.preview(submission, given["alignments"], given["crs"]))


class CoordinateSystems(ImportView):
    """Coordinate systems for a road file."""

    @extend_schema(
        parameters=[SystemSearchSerializer], responses=CoordinateSystemSerializer(many=True)
    )
    def get(self, request: Request, project_id: int, submission_id: int) -> Response:
        text = self.given(SystemSearchSerializer, request.query_params)["q"]
        return Response(previews.systems_for(self.submission(), text))
