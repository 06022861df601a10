"""`limen open`: the workbench."""

import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from limen.cli import note


def open(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="A network, a task to wire, or a table to learn."),
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help="Else the first free one from 8420."),
    ] = None,
) -> None:
    """Build, wire, train and question networks in a browser. Ctrl-C stops it."""
    from limen.workbench.server import serve

    def announce(address: str) -> None:
        print(address, flush=True)
        note("The workbench is at that address, for this computer only. Ctrl-C stops it.")
        if not no_browser:  # on a thread, since a browser may not return until it is closed
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    serve(file, port, announce)
