import gzip

from asgiref.sync import async_to_sync
from django.http import JsonResponse, StreamingHttpResponse
from django.test import AsyncRequestFactory

from roadqa.web.responses import BLOCK_BYTES, CompressText, StreamWithoutBuffering


def test_a_stream_is_read_only_as_far_as_it_has_been_sent():
    parts = iter([b"", *[bytes(BLOCK_BYTES // 2)] * 10])
    middleware = StreamWithoutBuffering(lambda request: StreamingHttpResponse(parts))
    response = middleware(AsyncRequestFactory().get("/"))

    async def first_block():
        return await anext(aiter(response))

    assert len(async_to_sync(first_block)()) == BLOCK_BYTES
    assert len(list(parts)) == 8


def test_large_json_is_compressed(rf):
    plain = {"values": [1.25] * 1000}
    request = rf.get("/", headers={"Accept-Encoding": "gzip"})
    response = CompressText(lambda request: JsonResponse(plain))(request)
    assert gzip.decompress(response.content) == JsonResponse(plain).content
