"""Listening on loopback, and stopping cleanly."""

import asyncio
import os
import secrets
import shutil
import signal
import socket
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import final

import uvicorn

from limen.support import files
from limen.support.errors import OptionError
from limen.workbench import limits
from limen.workbench.guard import LOOPBACK, Guard
from limen.workbench.jobs import LANES
from limen.workbench.lanes import Lane
from limen.workbench.routes import application
from limen.workbench.uploads import Upload, Uploads

# A browser keeps work by address, so the same port brings the same work back.
_USUAL_PORTS = range(8420, 8440)


@final
class _Server(uvicorn.Server):
    def __init__(
        self, uploads: Uploads, file: Path | None, port: int, announce: Callable[[str], None]
    ) -> None:
        self._folder, token = uploads.folder, secrets.token_urlsafe(24)
        self._lanes = {name: Lane(name, uploads.folder) for name in LANES}
        self._announce, self._address = announce, f"http://{LOOPBACK}:{port}/?token={token}"
        app = application(uploads, self._lanes, None if file is None else _copied(file, uploads))
        config = uvicorn.Config(
            Guard(app, port, token),
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_level="error",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        super().__init__(config)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
            signal.signal(signal.SIGHUP, self.handle_exit)  # the terminal was closed
        self._announce(self._address)
        self._warming = asyncio.ensure_future(self._lanes["build"].warm())

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for lane in self._lanes.values():
            await lane.close()
        await super().shutdown(sockets)
        shutil.rmtree(self._folder)  # here, since uvicorn then raises the signal again


def serve(file: Path | None, port: int | None, announce: Callable[[str], None]) -> None:
    """Run the workbench until Ctrl-C. `announce` is given its address once it listens."""
    with (
        _listening(port) as listener,
        tempfile.TemporaryDirectory(prefix="limen-") as folder,
        suppress(KeyboardInterrupt),
    ):
        server = _Server(Uploads(Path(folder)), file, listener.getsockname()[1], announce)
        asyncio.run(server.serve([listener]))


def _copied(file: Path, uploads: Uploads) -> Upload:
    with files.opened(file) as source:
        return uploads.add(file.name, source.read(limits.UPLOAD_BYTES + 1))


def _listening(port: int | None) -> socket.socket:
    for each in [*_USUAL_PORTS, 0] if port is None else [port]:
        try:
            listener = socket.create_server((LOOPBACK, each))
        except OSError as error:
            reason = os.strerror(error.errno or 0)
        else:
            # Or a short reply would wait 40 ms for the acknowledgement of its headers.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise OptionError(f"port {each} cannot be used: {reason}")
