"""What the server offers: the page, a place for files, and jobs."""

import asyncio
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any, final

import msgspec
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from limen.support.errors import LimenError, LimitError, ReadError
from limen.workbench import limits
from limen.workbench.jobs import JOBS
from limen.workbench.lanes import Lane, failure
from limen.workbench.uploads import Upload, Uploads, too_large

_HERE = Path(__file__).parent
_LINES = "application/x-ndjson"


@final
class JobResponse(Response):
    """A job's messages, as they come. The page cancels the job by hanging up."""

    def __init__(self, lane: Lane, request: bytes) -> None:
        self._lane, self._request = lane, request

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def relay(line: bytes) -> None:
            await send({"type": "http.response.body", "body": line, "more_body": True})

        headers = [(b"content-type", _LINES.encode())]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        hung_up = asyncio.ensure_future(receive())  # the request was read, so nothing else can come
        try:
            await self._lane.run(self._request, relay, hung_up)
        finally:
            hung_up.cancel()
        await send({"type": "http.response.body", "body": b""})


def application(uploads: Uploads, lanes: Mapping[str, Lane], given: Upload | None) -> Starlette:
    """`given` is the file that the command was started with."""

    def page(request: Request) -> Response:
        from limen.drawing.explorer.page import STYLES, assembled

        body = f'<div id="workbench" data-given="{escape(given["name"] if given else "")}"></div>'
        sheets = [*STYLES, *sorted((_HERE / "styles").glob("*.css"))]
        return HTMLResponse(assembled("limen", body, _HERE / "scripts/main.js", sheets, "'self'"))

    async def given_file(request: Request) -> Response:
        if given is None:
            raise ReadError("the workbench was started without a file")
        return FileResponse(uploads.path(given), media_type="application/octet-stream")

    async def upload(request: Request) -> Response:
        content = await _body(request, limits.UPLOAD_BYTES, too_large())
        return JSONResponse({"result": uploads.add(request.query_params.get("name", ""), content)})

    async def job(request: Request) -> Response:
        if (name := request.path_params["name"]) not in JOBS:
            return Response(failure("there is no such job"), 404, media_type=_LINES)
        refusal = LimitError("this is too large for the workbench; the command takes more")
        body = await _body(request, limits.REQUEST_BYTES, refusal)
        try:  # this decoder takes no NaN, no infinity and no half of a surrogate pair
            arguments = msgspec.json.decode(body, type=dict)
        except ValueError, RecursionError:
            raise ReadError("a job's arguments are one JSON object") from None
        line = msgspec.json.encode({"job": name, "arguments": arguments})
        return JobResponse(lanes[JOBS[name].lane], line)

    routes = [
        Route("/", page),
        Route("/given", given_file),
        Route("/files", upload, methods=["POST"]),
        Route("/jobs/{name}", job, methods=["POST"]),
    ]
    handlers: dict[Any, Any] = {LimenError: _refused, ClientDisconnect: _refused}
    return Starlette(routes=routes, exception_handlers=handlers)


async def _body(request: Request, most: int, refusal: LimitError) -> bytes:
    if int(request.headers.get("content-length", 0)) > most:
        raise refusal
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        if len(content) > most:
            raise refusal
    return bytes(content)


async def _refused(request: Request, error: Exception) -> Response:
    status = 413 if isinstance(error, LimitError) else 400
    return Response(failure(str(error)), status, media_type=_LINES)
