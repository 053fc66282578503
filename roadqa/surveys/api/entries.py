"""The paving record, the plan and the calendar."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response

from roadqa.projects.models import Role
from roadqa.surveys import paving, planning
from roadqa.surveys.api import serializers
from roadqa.surveys.api.base import WorksView
from roadqa.surveys.models import PavingRecord, PlanItem, PlanRevision, WorkCalendar

NO_PATCH = ["get", "head", "put", "delete"]


def _draft(drafts_of: Callable[..., list[Any]], serializer: Any, **more: Any) -> Any:
    given = dict(serializer.validated_data)
    (draft,) = drafts_of(lanes=[given.pop("lane")], **given, **more)
    return draft


class RecordView(WorksView):
    """The daily paving record. PUT corrects a row by adding another, and keeps the old one."""

    write_role = Role.TECHNICIAN
    queryset = PavingRecord.objects.none()
    serializer_class = serializers.PavingRecordSerializer
    lookup_url_kwarg = "record_id"

    def get_queryset(self) -> QuerySet[PavingRecord]:
        return self.project.paving_records.prefetch_related("layer__site__project")

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = _draft(paving.drafts_of, serializer, corrects=serializer.instance)
        paving.add_records(self.project, self.user, [serializer.instance])

    perform_update = perform_create


class Records(RecordView, generics.ListCreateAPIView):
    filterset_fields = {"state": ["exact"], "work": ["exact"], "date": ["exact", "gte", "lte"]}


class RecordDetail(RecordView, generics.RetrieveUpdateAPIView):
    http_method_names = NO_PATCH


class WithdrawRecord(RecordView):
    @extend_schema(request=serializers.WithdrawalSerializer)
    def post(self, request: Request, **kwargs: Any) -> Response:
        """For a row entered by mistake. It is kept, and no longer counts."""
        records = [self.get_object()]
        reason = self.given(serializers.WithdrawalSerializer)["reason"]
        paving.withdraw_records(self.project, self.user, records, reason)
        return Response(self.get_serializer(self.get_object()).data)


class ItemView(WorksView):
    """The rows of the latest plan. The first makes the baseline."""

    queryset = PlanItem.objects.none()
    serializer_class = serializers.PlanItemSerializer
    lookup_url_kwarg = "item_id"

    def get_queryset(self) -> QuerySet[PlanItem]:
        items = PlanItem.objects.filter(revision__project=self.project)
        return items.prefetch_related("layer__site__project")

    def perform_create(self, serializer: Any) -> None:
        old = [serializer.instance] if serializer.instance else []
        serializer.instance = _draft(planning.drafts_of, serializer)
        planning.change_plan(self.project, self.user, [serializer.instance], old)

    perform_update = perform_create

    def perform_destroy(self, instance: PlanItem) -> None:
        planning.change_plan(self.project, self.user, remove=[instance])


class Items(ItemView, generics.ListCreateAPIView):
    def get_queryset(self) -> QuerySet[PlanItem]:
        return super().get_queryset().filter(revision__in=self.project.plan_revisions.reverse()[:1])


class ItemDetail(ItemView, generics.RetrieveUpdateDestroyAPIView):
    http_method_names = NO_PATCH


class RevisionItems(ItemView, generics.ListAPIView):
    """The rows of the baseline or of any revision."""

    def get_queryset(self) -> QuerySet[PlanItem]:
        revision = get_object_or_404(self.project.plan_revisions, pk=self.kwargs["revision_id"])
        return super().get_queryset().filter(revision=revision)


class RevisionView(WorksView):
    """A new revision starts as a copy of the latest, which then can no longer be changed."""

    queryset = PlanRevision.objects.none()
    serializer_class = serializers.PlanRevisionSerializer
    lookup_url_kwarg = "revision_id"

    def get_queryset(self) -> QuerySet[PlanRevision]:
        return self.project.plan_revisions.all()

    def perform_create(self, serializer: Any) -> None:
        given = serializer.validated_data
        serializer.instance = planning.revise_plan(self.project, self.user, **given)

    def perform_destroy(self, instance: PlanRevision) -> None:
        planning.discard_revision(instance)


class Revisions(RevisionView, generics.ListCreateAPIView):
    pass


class RevisionDetail(RevisionView, generics.RetrieveDestroyAPIView):
    pass


class Calendar(WorksView):
    """The days that are worked, and what percentages are weighted by."""

    serializer_class = serializers.WorkCalendarSerializer

    def get(self, request: Request, **kwargs: Any) -> Response:
        return Response(self.get_serializer(WorkCalendar.of(self.project)).data)

    def patch(self, request: Request, **kwargs: Any) -> Response:
        planning.save_calendar(self.project, **self.given(self.serializer_class, partial=True))
        return self.get(request)
