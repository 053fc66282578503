"""The limits that hold for every request and socket, far above real use."""

from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Any

from asgiref.sync import sync_to_async
from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse, parse_cookie
from django.shortcuts import render

from roadqa.web.limits import Message, Receive, Send
from roadqa.web.rates import Limit, TooMany, address_of, network_of

REQUESTS = Limit("requests", settings.REQUESTS_A_MINUTE, 60, batch=50)
VISITS = Limit("visits", 3000, 60, batch=20)
# Counted apart from good ones, so that guessing locks nobody at that address out.
BAD_TOKENS = Limit("bad-tokens", 60, 60, "Too many unknown tokens have come from this address.")
BAD_LINKS = Limit("bad-links", 100, 600, "Too many dead links have been tried from this address.")
SOCKETS = Limit("sockets", 1200, 60, batch=20)
SOCKETS_OF_ADDRESS = Limit("address-sockets", 6000, 60, batch=20)
MOST_OPEN_SOCKETS = 1000


class RequestCeiling:
    """Middleware. It also turns any view's `TooMany` into its answer."""

    def __init__(self, get_response: Callable[[HttpRequest], Any]):
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> Any:
        response = self.get_response(request)
        try:
            _count_miss(request, response.status_code)
        except TooMany as refusal:
            return too_many(request, refusal)
        return response

    def process_view(self, request: HttpRequest, view: Any, *args: Any) -> HttpResponse | None:
        try:
            if request.user.is_authenticated:
                REQUESTS.count(request.user.pk)
            elif _checks_tokens(view) and (token := request.META.get("HTTP_AUTHORIZATION")):
                REQUESTS.count(token.rpartition(" ")[2])
            else:
                VISITS.count(address_of(request))
        except TooMany as refusal:
            return too_many(request, refusal)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return too_many(request, error) if isinstance(error, TooMany) else None


def _checks_tokens(view: Any) -> bool:
    """Where nothing checks it, a made-up token in each request would never meet a ceiling."""
    return hasattr(view, "cls") and bool(view.cls.authentication_classes)


def _count_miss(request: HttpRequest, status: int) -> None:
    if status == 401 and "HTTP_AUTHORIZATION" in request.META:
        BAD_TOKENS.count(address_of(request))
    elif status == 404 and request.resolver_match and "secret" in request.resolver_match.kwargs:
        BAD_LINKS.count(address_of(request))


def too_many(request: HttpRequest, refusal: TooMany) -> HttpResponse:
    response: HttpResponse
    if request.path.startswith("/api/") or request.path.endswith(".json"):
        error = {"code": refusal.default_code, "message": str(refusal)}
        response = JsonResponse({"error": error}, status=429)
    else:
        response = render(request, "429.html", {"cause": str(refusal)}, status=429)
    response["Retry-After"] = str(refusal.wait)
    return response


class SocketCeiling:
    def __init__(self, application: Callable[..., Awaitable[None]]):
        self.application = application
        self.open: Counter[str] = Counter()

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        address = network_of((scope.get("client") or [""])[0])
        holder = _credential_in(dict(scope["headers"])) or address
        try:
            await sync_to_async(self._admit, thread_sensitive=False)(holder, address)
        except TooMany as refusal:
            await _refuse_socket(scope, send, refusal)
            return
        self.open[holder] += 1
        try:
            await self.application(scope, receive, send)
        finally:
            self.open[holder] -= 1
            if not self.open[holder]:
                del self.open[holder]

    def _admit(self, holder: str, address: str) -> None:
        SOCKETS.count(holder)
        SOCKETS_OF_ADDRESS.count(address)
        if self.open[holder] >= MOST_OPEN_SOCKETS:
            raise TooMany("Too many sockets are open.", 60)


def _credential_in(headers: dict[bytes, bytes]) -> str:
    token = headers.get(b"authorization", b"").decode("latin-1").rpartition(" ")[2]
    cookies = parse_cookie(headers.get(b"cookie", b"").decode("latin-1"))
    return token or cookies.get(settings.SESSION_COOKIE_NAME, "")


async def _refuse_socket(scope: Message, send: Send, refusal: TooMany) -> None:
    if "websocket.http.response" not in scope.get("extensions", {}):
        await send({"type": "websocket.close"})
        return
    headers = [(b"retry-after", str(refusal.wait).encode())]
    await send({"type": "websocket.http.response.start", "status": 429, "headers": headers})
    await send({"type": "websocket.http.response.body", "body": str(refusal).encode()})
