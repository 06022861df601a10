"""Worker processes that run one job at a time. A job is cancelled by ending its process."""

import asyncio
import json
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, final

from limen.workbench import limits

Relay = Callable[[bytes], Awaitable[None]]  # takes a line of JSON for the page

_GRACE_SECONDS = 0.5  # a job that is nearly done costs less than a new process


def failure(message: str) -> bytes:
    return json.dumps({"error": {"message": message}}).encode() + b"\n"


@final
class Lane:
    """One worker, and the jobs that wait for it. `worker` has the protocol."""

    def __init__(self, name: str, folder: Path) -> None:
        self._command = [sys.executable, "-P", "-m", "limen.workbench.worker", name, str(folder)]
        self._process: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()
        self._waiting = 0
        self._closed = False

    async def warm(self) -> None:
        """Start the worker now, so that the next job need not wait for its imports."""
        async with self._turn:
            await self._started()

    async def run(self, request: bytes, relay: Relay, abandoned: asyncio.Future[Any]) -> None:
        """Relay a job's messages until it ends, runs out of time, or is abandoned."""
        if self._waiting >= limits.WAITING_JOBS:
            await relay(failure("too many jobs are waiting; try again when some have ended"))
            return
        self._waiting += 1
        try:
            async with self._turn:
                process = await self._started()
                if process is not None and not abandoned.done():
                    await self._supervise(process, request, relay, abandoned)
        finally:
            self._waiting -= 1

    async def close(self) -> None:
        self._closed = True
        await self._stop()

    async def _started(self) -> asyncio.subprocess.Process | None:
        if not self._closed and (self._process is None or self._process.returncode is not None):
            pipe = asyncio.subprocess.PIPE
            # In a session of its own, so that Ctrl-C reaches only the server.
            self._process = await asyncio.create_subprocess_exec(
                *self._command,
                stdin=pipe,
                stdout=pipe,
                limit=limits.REPLY_BYTES,
                start_new_session=True,
            )
            assert self._process.stdout is not None
            await self._process.stdout.readline()
        return self._process

    async def _supervise(
        self,
        process: asyncio.subprocess.Process,
        request: bytes,
        relay: Relay,
        abandoned: asyncio.Future[Any],
    ) -> None:
        job = asyncio.ensure_future(_converse(process, request, relay))
        await asyncio.wait(
            [job, abandoned], timeout=limits.JOB_SECONDS, return_when=asyncio.FIRST_COMPLETED
        )
        await asyncio.wait([job], timeout=_GRACE_SECONDS)
        if job.done() and job.result():
            return
        if job.cancel():
            minutes = limits.JOB_SECONDS / 60
            reason = f"the job was stopped after {minutes:g} minutes; the command has no such limit"
        else:
            reason = "the job was too large, or ran out of memory"
        await self._stop()
        await relay(failure(reason))
        await self._started()

    async def _stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()


async def _converse(process: asyncio.subprocess.Process, request: bytes, relay: Relay) -> bool:
    """Whether the job came to its end."""
    assert process.stdin is not None
    assert process.stdout is not None
    with suppress(ConnectionError, ValueError):  # the worker died, or its reply is past the limit
        process.stdin.write(request + b"\n")
        await process.stdin.drain()
        while (line := await process.stdout.readline()).endswith(b"\n"):
            if not line.strip():
                return True
            await relay(line)
    return False
