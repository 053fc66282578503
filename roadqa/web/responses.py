"""Middleware for large responses."""

from collections.abc import AsyncIterator, Iterator
from typing import Any

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest
from django.middleware.gzip import GZipMiddleware
from django.utils.deprecation import MiddlewareMixin

COMPRESSIBLE = ("text/", "json", "xml", "vector-tile", "protobuf")
BLOCK_BYTES = 256 * 1024


class CompressText(GZipMiddleware):
    """Originals and pictures pass as they are, and keep their length for progress bars."""

    def process_response(self, request: HttpRequest, response: Any) -> Any:
        if any(kind in response.get("Content-Type", "") for kind in COMPRESSIBLE):
            return super().process_response(request, response)
        return response


class StreamWithoutBuffering(MiddlewareMixin):
    """Under ASGI, Django reads all of a plain iterator into memory before it sends a byte."""

    def process_response(self, request: HttpRequest, response: Any) -> Any:
        if isinstance(request, ASGIRequest) and response.streaming and not response.is_async:
            response.streaming_content = _in_blocks(iter(response.streaming_content))
        return response


async def _in_blocks(parts: Iterator[bytes]) -> AsyncIterator[bytes]:
    while block := await sync_to_async(_next_block)(parts):
        yield block


def _next_block(parts: Iterator[bytes]) -> bytes:
    block = bytearray()
    while len(block) < BLOCK_BYTES and (part := next(parts, None)) is not None:
        block += part
    return bytes(block)
