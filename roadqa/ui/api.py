"""Paging and errors, the same for the whole API."""

from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.defaults import page_not_found
from rest_framework import exceptions
from rest_framework.pagination import PageNumberPagination
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import as_serializer_error
from rest_framework.views import exception_handler

from workers.refusals import Refusal


class Pages(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


class AnyAccept:
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """For files: the address says what is wanted, whatever the Accept header says."""
        return JSONRenderer(), JSONRenderer.media_type


def error_response(error: Exception, context: dict[str, Any]) -> Response | None:
    """Every error is {"error": {"code", "message"}}, with "fields" for invalid input."""
    if isinstance(error, Refusal):
        return Response({"error": error.as_dict()}, status=400)
    if isinstance(error, ValidationError | exceptions.ValidationError):
        fields = as_serializer_error(error)
        message = " ".join(_sentences(fields))
        return Response({"error": {"code": "invalid", "message": message, "fields": fields}}, 400)
    response = exception_handler(error, context)
    if response is not None:
        detail = response.data["detail"]
        response.data = {"error": {"code": detail.code, "message": str(detail)}}
    return response


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """An address under the API that matches no route is answered as the API answers."""
    if not request.path.startswith("/api/"):
        return page_not_found(request, exception)
    message = "The API has no such address. /api/v1/schema/ lists those that it has."
    return JsonResponse({"error": {"code": "not_found", "message": message}}, status=404)


def _sentences(detail: Any, field: str = "") -> list[str]:
    if isinstance(detail, dict):
        # The faults of a list are keyed by their places in it.
        named = [(field if isinstance(key, int) else str(key), it) for key, it in detail.items()]
        return [text for name, part in named for text in _sentences(part, name)]
    if isinstance(detail, list):
        return [text for part in detail for text in _sentences(part, field)]
    return [str(detail) if field in ("", "non_field_errors", "__all__") else f"{field}: {detail}"]
