"""The server answers only its own page: the right Host, no other Origin, and the token."""

import secrets
from dataclasses import dataclass
from typing import final

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"

_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"content-security-policy", b"frame-ancestors 'none'"),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),  # the address holds the token
    (b"x-content-type-options", b"nosniff"),
]


@final
@dataclass(frozen=True)
class Guard:
    """ASGI middleware that refuses every other request, before anything of it is read."""

    app: ASGIApp
    port: int
    token: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        fault = self._fault(HTTPConnection(scope))
        app = self.app if fault is None else PlainTextResponse(fault, 403)
        await app(scope, receive, send_with_headers)

    def _fault(self, request: HTTPConnection) -> str | None:
        host = request.headers.get("host", "")
        # Another name that resolves to this machine is a page trying DNS rebinding.
        ending = "" if self.port == 80 else f":{self.port}"
        if host not in (f"{LOOPBACK}{ending}", f"localhost{ending}"):
            return "The workbench answers only at the address that `limen open` printed."
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return "The workbench answers only its own page."
        given = request.query_params.get("token", "")
        if not secrets.compare_digest(given.encode(), self.token.encode()):
            return "Use the whole address that `limen open` printed. Your work will be there."
        return None
