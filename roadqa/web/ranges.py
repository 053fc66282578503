"""A file by parts, which a browser needs in order to seek in sound."""

import io
import re
from typing import IO

from django.http import FileResponse, HttpResponse
from django.http.response import HttpResponseBase

MOST_BYTES = 4_000_000
ONE_RANGE = re.compile(r"bytes=(?:(\d{1,18})-(\d{0,18})|-(\d{1,18}))")


def ranged_file(stream: IO[bytes], asked: str, content_type: str) -> HttpResponseBase:
    """`asked` is the Range header. Anything but one range of bytes gets the whole file."""
    headers = {"Accept-Ranges": "bytes"}
    if not (match := ONE_RANGE.fullmatch(asked)):
        return FileResponse(stream, content_type=content_type, headers=headers)
    with stream:
        size = stream.seek(0, io.SEEK_END)
        first = int(match[1]) if match[1] else max(size - int(match[3]), 0)
        last = min(int(match[2] or size), size - 1, first + MOST_BYTES - 1)
        if first > last:
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
        stream.seek(first)
        part = stream.read(last - first + 1)
    headers["Content-Range"] = f"bytes {first}-{last}/{size}"
    return HttpResponse(part, content_type, status=206, headers=headers)
