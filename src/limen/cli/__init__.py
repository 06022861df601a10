"""The `limen` command."""

import io
import os
import sys
import warnings
from typing import Annotated

import typer

import limen
from limen.cli import (
    bars,
    build,
    check,
    demo,
    draw,
    explain,
    export,
    gallery,
    info,
    learn,
    run,
    sample,
    separable,
    states,
)
from limen.cli.shared import BAD_INPUT, note
from limen.core import progress
from limen.core.errors import LimenError, NoteWarning

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    demo.demo,
    build.build,
    learn.learn,
    check.check,
    run.run,
    sample.sample,
    info.info,
    draw.draw,
    export.export,
    explain.explain,
    separable.separable,
    states.states,
    gallery.gallery,
):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"limen {limen.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Build, prove and run networks of perceptrons.

    Exit status: 0 done or proved, 1 refuted or over a bound, 2 bad input, 3 unknown.
    """


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    if sys.stderr.isatty():
        progress.display.set(bars.bar)
    try:
        with warnings.catch_warnings(action="always", category=NoteWarning):
            warnings.showwarning = lambda message, *place, **more: note(f"note: {message}")
            app(arguments, prog_name="limen", windows_expand_args=False)
    except LimenError as error:
        note(f"error: {error}")
        sys.exit(BAD_INPUT)
    except OSError as error:  # standard output is full or closed
        note(f"error: {error.strerror}")
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(BAD_INPUT)
