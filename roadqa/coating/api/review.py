"""Reviewing a tray. The review page itself uses nothing else."""

from dataclasses import asdict
from typing import Any

from django.http import FileResponse, HttpResponse
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.coating import maps, reviewing
from roadqa.coating.api.base import CoatingView
from roadqa.coating.models import Reading, Tray
from roadqa.coating.review import Review
from roadqa.training.versions import version_with_hash
from roadqa.ui.api import AnyAccept
from roadqa.ui.serializers import Strict
from roadqa.wording import counted
from workers.coating.corrections.acts import drawn_act
from workers.coating.corrections.replay import Corrected
from workers.coating.figures import cut_ids
from workers.coating.scales import ratings
from workers.coating.spec import COVERAGE, SPEC
from workers.contract import Basis

Said = dict[str, Any]


class TrayCorrectionSerializer(s.Serializer[Any]):
    """For the schema. A point is [x, y], as shares of the photo's width and height."""

    kind = s.ChoiceField(["split", "outline", "merge", "exclude", "include", "brush", "grade"])
    point = s.ListField(child=s.FloatField(), required=False, help_text="exclude, include, grade")
    points = s.ListField(
        child=s.ListField(child=s.FloatField()),
        required=False,
        help_text="split, outline, merge, brush",
    )
    film = s.IntegerField(required=False, help_text="0 not stone, 1 bare, 2 to 4 thicker films.")
    radius = s.FloatField(required=False, help_text="Of the brush, as a share of the width.")
    grade = s.FloatField(required=False)
    reason = s.CharField(required=False, help_text="A grade needs one.")


class TrayLayerSerializer(s.Serializer[Any]):
    values = s.DictField(child=s.FloatField())
    bases = s.DictField(child=s.CharField())
    map = s.CharField(help_text="A PNG: the film in red, and the stone as 256·green + blue.")
    left_out = s.ListField(child=s.IntegerField())
    origin = s.CharField(help_text="The model or the person that it is from.")


class TrayReviewSerializer(s.Serializer[Any]):
    stamp = s.CharField(help_text="Give it when you confirm.")
    shows_thickness = s.BooleanField()
    is_loose = s.BooleanField()
    is_confirmed = s.BooleanField(help_text="Nothing has changed since it was confirmed.")
    photo = s.CharField()
    warnings = s.ListField(child=s.CharField())
    layers = s.DictField(
        child=TrayLayerSerializer(),
        help_text="automatic and corrected, and any confirmed and preview.",
    )
    ratings = s.ListField(child=s.DictField(), help_text="Of the corrected coverage.")
    stones = s.ListField(child=s.DictField(), help_text="Corrected. `point` lies in the stone.")
    corrections = s.ListField(
        child=s.DictField(), help_text="`applies` is false where a rerun left it nothing to change."
    )
    can_redo = s.BooleanField()
    retraining = s.DictField(allow_null=True, help_text="The `state` and `problem` of the preview.")


class TrayConfirmationSerializer(Strict):
    stamp = s.CharField(max_length=16)


def review_of(tray: Tray) -> Said:
    review = Review(tray)
    coverage_pct, job = review.figures.values().get(COVERAGE.key), tray.preview_job
    photo = reverse("api-coating-photo", args=[tray.project_id, tray.pk])
    return {
        "stamp": review.stamp,
        "shows_thickness": review.automatic.shows_thickness,
        "is_loose": review.automatic.is_loose,
        "is_confirmed": review.is_confirmed,
        "photo": f"{photo}?{review.automatic.artefacts[maps.PHOTO][:12]}",
        "warnings": [warning["message"] for warning in review.automatic.warnings],
        "layers": _layers(review),
        "ratings": [] if coverage_pct is None else list(map(asdict, ratings(coverage_pct))),
        "stones": review.stone_rows(),
        "corrections": [
            {"text": str(act), "kind": act.kind, "by": str(each.made_by or ""), "applies": applies}
            for each, act, applies in zip(
                review.corrections, review.acts, review.maps.applied, strict=True
            )
        ],
        "can_redo": bool(review.undone),
        "retraining": job and {"state": job.state, "problem": (job.problem or {}).get("message")},
    }


def _layers(review: Review) -> dict[str, Said]:
    automatic, confirmed = review.automatic, review.tray.confirmed
    count = len(review.corrections)
    layers = {
        "automatic": _layer(automatic.values, _model_of(review.tray, automatic), automatic.bases),
        "corrected": _layer(review.figures.values(), counted(count, "correction")),
    }
    if preview := review.preview:
        figures = maps.figures_of(review.maps_with(preview), automatic)
        layers["preview"] = _layer(figures.values(), "Retrained on the strokes")
    if confirmed:
        layers["confirmed"] = _layer(
            confirmed.values, str(confirmed.made_by or ""), confirmed.bases
        )
    editions = {
        "automatic": str(automatic.pk),
        "corrected": review.stamp,
        "preview": f"{review.stamp}{preview.classes[:12] if preview else ''}",
        "confirmed": confirmed.stamp if confirmed else "",
    }
    for name, layer in layers.items():
        address = reverse("api-coating-map", args=[review.tray.project_id, review.tray.pk, name])
        layer["map"], layer["left_out"] = f"{address}?{editions[name]}", _left_out(review, name)
    return layers


def _left_out(review: Review, layer: str) -> list[int]:
    tray, confirmed = _maps_of(review, layer), review.tray.confirmed
    if layer == "confirmed" and confirmed:
        return [row["id"] for row in confirmed.stones if not row["counted"]]
    return sorted(tray.left_out | (set() if review.automatic.is_loose else cut_ids(tray.stone_ids)))


def _layer(values: Said, origin: str, bases: Said | None = None) -> Said:
    unconfirmed = dict.fromkeys(values, Basis.INDICATIVE.value)
    return {"values": values, "bases": bases or unconfirmed, "origin": origin}


def _model_of(tray: Tray, reading: Reading) -> str:
    if (chosen := reading.settings["segmenter"]) != "auto":
        return f"Segmenter: {chosen}"
    version = version_with_hash(tray.project.organisation, SPEC.name, reading.model_hash)
    return f"Model {str(version).lower()}" if version else "An earlier model"


def _maps_of(review: Review, layer: str) -> Corrected:
    readings = {"automatic": review.automatic, "confirmed": review.tray.confirmed}
    if reading := readings.get(layer):
        return maps.corrected(review.tray.project_id, reading)
    if layer == "corrected":
        return review.maps
    if layer == "preview" and review.preview:
        return review.maps_with(review.preview)
    raise NotFound("The tray has no such map.")


class Photo(AnyAccept, CoatingView):
    @extend_schema(responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    def get(self, request: Request, **ids: int) -> FileResponse:
        """The tray at the size of its maps, with no overlay. It is shown during blind entry too."""
        if (reading := self.tray().automatic) is None:
            raise NotFound("The test has no analysed photo.")
        path = maps.stored_path(self.project.pk, reading.artefacts[maps.PHOTO])
        return FileResponse(path.open("rb"), filename=maps.PHOTO, content_type="image/jpeg")


class Map(AnyAccept, CoatingView):
    @extend_schema(responses={(200, "image/png"): OpenApiTypes.BINARY})
    def get(self, request: Request, layer: str, **ids: int) -> HttpResponse:
        """One of the review's layers."""
        packed = maps.packed_png(_maps_of(Review(self.tray()), layer))
        return HttpResponse(packed, content_type="image/png")


class ReviewView(CoatingView):
    def answer(self) -> Response:
        return Response(review_of(self.tray()))


class Standing(ReviewView):
    @extend_schema(responses=TrayReviewSerializer)
    def get(self, request: Request, **ids: int) -> Response:
        """The stones and figures as they stand. It is refused during blind entry."""
        return self.answer()


class Corrections(ReviewView):
    @extend_schema(request=TrayCorrectionSerializer, responses=TrayReviewSerializer)
    def post(self, request: Request, **ids: int) -> Response:
        """Add a correction. The test's result changes only when the tray is confirmed."""
        reviewing.correct(self.tray(), self.access.user, drawn_act(request.data))
        return self.answer()


class Undo(ReviewView):
    @extend_schema(request=None, responses=TrayReviewSerializer)
    def post(self, request: Request, **ids: int) -> Response:
        reviewing.undo(self.tray())
        return self.answer()


class Redo(ReviewView):
    @extend_schema(request=None, responses=TrayReviewSerializer)
    def post(self, request: Request, **ids: int) -> Response:
        reviewing.redo(self.tray())
        return self.answer()


class Confirm(ReviewView):
    @extend_schema(request=TrayConfirmationSerializer, responses=TrayReviewSerializer)
    def post(self, request: Request, **ids: int) -> Response:
        """Make the corrected figures the test's result, with the basis `measured`."""
        tray = self.tray()
        reviewing.confirm(tray, self.access.user, **self.given(TrayConfirmationSerializer))
        return self.answer()


class Retrain(ReviewView):
    @extend_schema(request=None, responses=TrayReviewSerializer)
    def post(self, request: Request, **ids: int) -> Response:
        """Start a preview that is retrained on this tray's strokes. It saves no model."""
        reviewing.start_preview(self.tray(), self.access.user)
        return self.answer()


class Adopt(ReviewView):
    @extend_schema(request=None, responses=TrayReviewSerializer)
    def post(self, request: Request, **ids: int) -> Response:
        """Take the preview as a correction of this tray."""
        reviewing.adopt_preview(self.tray(), self.access.user)
        return self.answer()
