from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework import serializers as s
from rest_framework.response import Response
from rest_framework.views import APIView

from roadqa.accounts.sign_in import UserRequest
from roadqa.notices.mailing import set_mail, wants_mail
from roadqa.notices.models import Notice
from roadqa.notices.sending import mark_read
from roadqa.ui.serializers import Strict, valid_data

PAGE_SIZE = 50


class UpToSerializer(Strict):
    up_to = s.IntegerField(
        min_value=0, max_value=2**63 - 1, help_text="The id of the latest notice that was seen."
    )


class MailChoiceSerializer(Strict):
    by_email = s.BooleanField()


class UserNoticeSerializer(s.ModelSerializer):
    class Meta:
        model = Notice
        fields = ("id", "project", "text", "path", "created_at", "read_at")


def notices(request: UserRequest) -> HttpResponse:
    own = Notice.objects.of(request.user)
    if (seen := UpToSerializer(data={"up_to": request.POST.get("up_to")})).is_valid():
        mark_read(own.filter(pk__lte=seen.validated_data["up_to"]))
        return redirect("notices")
    context = {
        "page": Paginator(own.select_related("project"), PAGE_SIZE).get_page(
            request.GET.get("page")
        ),
        "latest_unread": own.unread().first(),
        "can_mail": settings.EMAIL_ENABLED,
        "wants_mail": wants_mail(request.user),
    }
    return render(request, "notices/list.html", context)


def follow(request: UserRequest, notice_id: int) -> HttpResponse:
    one = Notice.objects.of(request.user).filter(pk=notice_id)
    path = get_object_or_404(one).path
    mark_read(one)
    return redirect(path)


def bell(request: UserRequest) -> HttpResponse:
    return render(request, "notices/bell.html")


@require_POST
def mail(request: UserRequest) -> HttpResponse:
    set_mail(request.user, "by_email" in request.POST)
    messages.success(request, "Your choice is saved.")
    return redirect("notices")


class Notices(generics.ListAPIView):
    """Your own, the latest first."""

    queryset = Notice.objects.none()
    serializer_class = UserNoticeSerializer

    def get_queryset(self) -> Any:
        return Notice.objects.of(self.request.user)  # type: ignore[arg-type]


class Read(APIView):
    @extend_schema(request=UpToSerializer, responses={204: None})
    def post(self, request: Any) -> Response:
        up_to = valid_data(UpToSerializer(data=request.data))["up_to"]
        mark_read(Notice.objects.of(request.user).filter(pk__lte=up_to))
        return Response(status=204)


class MailChoice(APIView):
    @extend_schema(responses=MailChoiceSerializer)
    def get(self, request: Any) -> Response:
        return Response({"by_email": wants_mail(request.user)})

    @extend_schema(request=MailChoiceSerializer, responses=MailChoiceSerializer)
    def put(self, request: Any) -> Response:
        set_mail(request.user, valid_data(MailChoiceSerializer(data=request.data))["by_email"])
        return self.get(request)
