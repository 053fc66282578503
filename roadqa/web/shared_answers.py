"""Answers that are the same for everyone who may ask, worked out and compressed only once.

When a result arrives, all open maps ask for the same tiles within moments. Check access first.
"""

import gzip
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from django.http import HttpRequest, HttpResponse
from django.middleware.gzip import re_accepts_gzip
from django.utils.cache import patch_vary_headers

MOST_BYTES = 64 * 1024**2
MOST_ANSWERS = 5000
# Higher levels take several times as long, to save a tenth.
GZIP_LEVEL = 3


@dataclass
class _Answer:
    zipped: bytes | None = None
    being_made: threading.Lock = field(default_factory=threading.Lock)


class SharedAnswers:
    def __init__(self) -> None:
        self._answers: OrderedDict[Hashable, _Answer] = OrderedDict()
        self._lock = threading.Lock()
        self._size = 0

    def zipped(self, key: Hashable, make: Callable[[], bytes]) -> bytes:
        """Those who ask while it is being made wait for it. Empty stays empty."""
        answer = self._place_for(key)
        with answer.being_made:
            if answer.zipped is None:
                content = make()
                return self._keep(key, answer, content and gzip.compress(content, GZIP_LEVEL))
            return answer.zipped

    def _place_for(self, key: Hashable) -> _Answer:
        with self._lock:
            answer = self._answers.setdefault(key, _Answer())
            self._answers.move_to_end(key)
            self._drop_oldest()
            return answer

    def _keep(self, key: Hashable, answer: _Answer, zipped: bytes) -> bytes:
        with self._lock:
            answer.zipped = zipped
            self._size += len(zipped) if self._answers.get(key) is answer else 0
            self._drop_oldest()
        return zipped

    def _drop_oldest(self) -> None:
        while self._size > MOST_BYTES or len(self._answers) > MOST_ANSWERS:
            self._size -= len(self._answers.popitem(last=False)[1].zipped or b"")


_shared = SharedAnswers()


def shared_response(
    request: HttpRequest, key: Hashable, make: Callable[[], bytes], content_type: str
) -> HttpResponse:
    """`key` must change whenever `make` would give something else. An empty answer is a 204."""
    if not (zipped := _shared.zipped(key, make)):
        return HttpResponse(content_type=content_type, status=204)
    if re_accepts_gzip.search(request.headers.get("Accept-Encoding", "")):
        response = HttpResponse(zipped, content_type, headers={"Content-Encoding": "gzip"})
    else:
        response = HttpResponse(gzip.decompress(zipped), content_type)
    patch_vary_headers(response, ["Accept-Encoding"])
    return response
