import mimetypes
from typing import Any

from django.db.models import QuerySet
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.drives import comparing, labelling, serializers, surfaces, validating
from roadqa.drives.calibrating import drive_rigs, start_calibration
from roadqa.drives.describing import analysed_drives, drive_data, drives_of, rows_of
from roadqa.drives.models import Drive, SurfaceClass
from roadqa.drives.serializers import DriveLabelSerializer, SurfaceClassSerializer
from roadqa.projects.access import ProjectApiView
from roadqa.projects.models import Role
from roadqa.results.artefacts import artefact_file
from roadqa.results.models import Submission
from roadqa.results.submitting import add_file
from roadqa.training.rights import require_model_manager
from roadqa.ui.api import AnyAccept
from roadqa.uploads.sound import deny_sound_unless, may_have_artefact
from roadqa.web.downloads import opened
from roadqa.web.ranges import ranged_file

LABELS = DriveLabelSerializer(many=True)
CLASSES = SurfaceClassSerializer(many=True)


class DriveView(ProjectApiView, generics.GenericAPIView[Any]):
    write_role = Role.TECHNICIAN
    filter_backends = []
    pagination_class: Any = None
    queryset = Submission.objects.none()

    def drive(self) -> Drive:
        return get_object_or_404(analysed_drives(self.project), submission=self.kwargs["drive_id"])

    def classes(self) -> QuerySet[SurfaceClass]:
        return self.project.organisation.surface_classes.all()

    def shown_labels(self, drive: Drive) -> Response:
        return Response(DriveLabelSerializer(drive.submission.surface_labels.all(), many=True).data)


def _chosen(rows: QuerySet[Any], name: str, pk: int) -> Any:
    if found := rows.filter(pk=pk).first():
        return found
    raise ValidationError({name: ["This project has none with that id."]})


class Drives(DriveView):
    serializer_class = serializers.DriveRowSerializer
    pagination_class = generics.GenericAPIView.pagination_class

    @extend_schema(operation_id="drives_list", responses=serializer_class(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Send a recording, or change its offset and other settings, as a submission."""
        rows = rows_of(self.paginate_queryset(drives_of(self.project)) or [])
        return self.get_paginated_response(self.serializer_class(rows, many=True).data)


class OneDrive(DriveView):
    serializer_class = serializers.DriveSerializer

    def get(self, request: Request, **ids: int) -> Response:
        """Its segments with their places, its sections and its labels."""
        return Response(self.serializer_class(drive_data(self.drive())).data)


class File(AnyAccept, DriveView):
    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, name: str, **ids: int) -> HttpResponseBase:
        """An artefact, such as `bands.csv`, with ranges. `listening.mp3` is not for viewers."""
        submission = get_object_or_404(drives_of(self.project), pk=ids["drive_id"])
        deny_sound_unless(may_have_artefact(self.access, name))
        sha256 = (submission.result or {}).get("artefacts", {}).get(name)
        missing = "The drive has no file of that name. Analyse it again."
        if not sha256:
            raise NotFound(missing)
        stream = opened(artefact_file(self.project.pk, sha256), missing)
        kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
        response = ranged_file(stream, request.headers.get("Range", ""), kind)
        response["Content-Disposition"] = f'attachment; filename="{name}"'
        response["Cache-Control"] = "private, no-cache"
        return response


class Track(DriveView):
    serializer_class = serializers.DriveTrackSerializer

    @extend_schema(responses={204: None})
    def post(self, request: Request, **ids: int) -> Response:
        """Add a track that did not come with the recording, and analyse the drive again."""
        submission = get_object_or_404(drives_of(self.project), pk=ids["drive_id"])
        said = self.given(self.serializer_class)
        upload = _chosen(self.project.uploads.all(), "upload", said["upload"])
        add_file(submission, upload, self.access.user)
        return Response(status=204)


class Labels(DriveView):
    serializer_class = DriveLabelSerializer

    @extend_schema(responses=LABELS)
    def get(self, request: Request, **ids: int) -> Response:
        return self.shown_labels(self.drive())

    @extend_schema(request=serializers.DriveLabellingSerializer, responses={200: LABELS})
    def post(self, request: Request, **ids: int) -> Response:
        """Label a section, a group or a span of time. It replaces the labels that it covers."""
        drive, said = self.drive(), self.given(serializers.DriveLabellingSerializer)
        surface = _chosen(self.classes(), "surface", pk) if (pk := said.pop("surface")) else None
        spans = labelling.spans_meant(drive, **said)
        labelling.label_spans(drive.submission, self.access.user, spans, surface)
        return self.shown_labels(drive)


class MixLabels(DriveView):
    @extend_schema(request=None, responses={200: LABELS})
    def post(self, request: Request, **ids: int) -> Response:
        """Label it with the mixes that lay under it on its date. Labels made by hand stay."""
        labelling.label_from_mixes(drive := self.drive(), self.access.user)
        return self.shown_labels(drive)


class Comparison(DriveView):
    serializer_class = serializers.DriveComparisonSerializer

    @extend_schema(parameters=[OpenApiParameter("with", int, many=True, description="Test ids.")])
    def get(self, request: Request, **ids: int) -> Response:
        """A leg beside its repeats: those named, or else the latest six."""
        first = get_object_or_404(comparing.comparable_legs(self.project), pk=ids["test_id"])
        named = request.query_params.getlist("with")
        others = comparing.chosen_among(comparing.repeats_of(first), named)
        return Response(self.serializer_class(comparing.comparison_of(first, others)).data)


class Calibrations(DriveView):
    serializer_class = serializers.CalibrationSerializer

    @extend_schema(responses={202: serializers.CalibrationJobSerializer})
    def post(self, request: Request, **ids: int) -> Response:
        """Start a job that replaces a rig's calibration, from the upload of a calibrator's tone."""
        said = self.given(self.serializer_class)
        rig = _chosen(drive_rigs(self.access), "rig", said["rig"])
        upload = _chosen(self.project.uploads.all(), "upload", said["upload"])
        job = start_calibration(self.access, rig, upload, said["level_db"])
        return Response({"job": job.pk}, status=202)


class Classes(DriveView):
    serializer_class = SurfaceClassSerializer

    @extend_schema(responses=CLASSES)
    def get(self, request: Request, **ids: int) -> Response:
        """The organisation's classes of surface."""
        return Response(SurfaceClassSerializer(self.classes(), many=True).data)

    @extend_schema(responses={201: SurfaceClassSerializer})
    def post(self, request: Request, **ids: int) -> Response:
        added = surfaces.add_class(self.access, **self.given(SurfaceClassSerializer))
        return Response(SurfaceClassSerializer(added).data, status=201)


class Presets(DriveView):
    @extend_schema(request=None, responses={200: CLASSES})
    def post(self, request: Request, **ids: int) -> Response:
        """Add asphalt, concrete, gravel, snow and ice, with their typical friction."""
        surfaces.add_presets(self.access)
        return Response(SurfaceClassSerializer(self.classes(), many=True).data)


class OneClass(DriveView):
    serializer_class = SurfaceClassSerializer
    write_role = Role.MANAGER

    def patch(self, request: Request, **ids: int) -> Response:
        surface = get_object_or_404(self.classes(), pk=ids["class_id"])
        said = self.given(SurfaceClassSerializer, partial=True)
        return Response(
            SurfaceClassSerializer(surfaces.edit_class(self.access, surface, **said)).data
        )

    def delete(self, request: Request, **ids: int) -> Response:
        """Refused while any drive is labelled or classified with it."""
        surfaces.delete_class(self.access, get_object_or_404(self.classes(), pk=ids["class_id"]))
        return Response(status=204)


class Validation(DriveView):
    serializer_class = serializers.SurfaceAgreementSerializer
    write_role = Role.MANAGER

    def get(self, request: Request, **ids: int) -> Response:
        """The model in use, against this project's labelled drives that it did not learn from."""
        agreement = validating.agreement_of(self.project)
        counts = sorted(agreement.counts.items())
        shown = {
            "version": agreement.version and agreement.version.number,
            "drives": [each.drive.submission_id for each in agreement.used],
            "left_out": {each.pk: reason for each, reason in agreement.left_out},
            "wrong_pct": agreement.wrong_pct,
            "counts": [{"labelled": a, "given": b, "segments": n} for (a, b), n in counts],
            "is_validated": agreement.standing is not None,
        }
        return Response(self.serializer_class(shown).data)

    @extend_schema(request=serializers.SurfaceToleranceSerializer)
    def post(self, request: Request, **ids: int) -> Response:
        """Validate it, if it keeps the tolerance."""
        require_model_manager(self.access)
        validating.validate(self.access, **self.given(serializers.SurfaceToleranceSerializer))
        return self.get(request)
