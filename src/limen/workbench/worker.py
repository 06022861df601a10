"""A worker process: `python -m limen.workbench.worker LANE FOLDER`.

It reads a line of JSON for each job, and writes lines of JSON: any number with "progress" or
"note", and then one with "result" or "error". An empty line says that it is ready for the next.
"""

import json
import os
import queue
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, final

from limen.support import progress
from limen.support.errors import LimenError, NoteWarning
from limen.workbench import jobs
from limen.workbench.jobs.arguments import called
from limen.workbench.uploads import Uploads

_PROGRESS_SECONDS = 0.1


@final
class Worker:
    def __init__(self, uploads: Uploads, replies: BinaryIO) -> None:
        self._uploads, self._replies = uploads, replies
        self._writing = threading.Lock()  # a job's threads report progress too
        self._last_report = 0.0

    def serve(self, requests: queue.SimpleQueue[bytes]) -> None:
        progress.display.set(self._progress)
        warnings.simplefilter("ignore")
        warnings.simplefilter("always", NoteWarning)
        warnings.showwarning = lambda message, *place, **more: self._note(str(message))
        while True:
            self._write("")
            request = json.loads(requests.get())
            self._last_report = time.monotonic()
            self._write(self._reply(request["job"], request["arguments"]))

    def _reply(self, job: str, arguments: dict[str, Any]) -> str:
        try:
            result = called(jobs.function_of(job), arguments, self._uploads)
            return json.dumps({"result": result}, allow_nan=False, separators=(",", ":"))
        except LimenError as error:
            message = self._uploads.without_folders(str(error))
            place = {} if error.file else {"line": error.line, "column": error.column}
            return json.dumps({"error": {"message": message, **place}})
        except Exception as error:
            traceback.print_exc()
            message = f"a fault in limen ({type(error).__name__}); the terminal has its details"
            return json.dumps({"error": {"message": message}})

    def _note(self, text: str) -> None:
        self._write(json.dumps({"note": self._uploads.without_folders(text)}))

    @contextmanager
    def _progress(self, label: str, total: float) -> Iterator[progress.Advance]:
        done = 0.0

        def advance(amount: float) -> None:
            nonlocal done
            done += amount
            if time.monotonic() - self._last_report > _PROGRESS_SECONDS:
                self._last_report = time.monotonic()
                share = min(float(done / total), 1) if total else 0
                self._write(json.dumps({"progress": {"label": label, "share": share}}))

        yield advance

    def _write(self, line: str) -> None:
        with self._writing:
            self._replies.write(line.encode() + b"\n")
            self._replies.flush()


def _listen(requests: queue.SimpleQueue[bytes]) -> None:
    for line in sys.stdin.buffer:
        requests.put(line)
    os._exit(0)  # the server has gone, so nobody waits for the job that is running


def main(lane: str, folder: str) -> None:
    # What a library prints goes to the terminal, and not among the replies.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    uploads = Uploads(Path(folder))
    jobs.warm_up(lane, uploads)
    Worker(uploads, replies).serve(requests)


if __name__ == "__main__":
    main(*sys.argv[1:])
