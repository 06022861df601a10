"""The `limen` command."""

import io
import os
import sys
import warnings
from importlib import import_module
from typing import Annotated

import typer

import limen
from limen.support import progress
from limen.support.errors import LimenError, NoteWarning

DONE, REFUTED, BAD_INPUT, UNKNOWN = range(4)

# Each is the function of that name in the module of that name.
COMMANDS = {
    "demo": "Make the classic machines, and a guided tour of them.",
    "build": "Build a network for a specification, and prove it.",
    "learn": "Learn a network from a table.",
    "check": "Prove or refute networks against a specification.",
    "robust": "Prove that nearby rows keep their labels.",
    "step": "Show one step of gradient descent.",
    "open": "Open the workbench in a browser.",
    "run": "Run a network, or list its truth table.",
    "draw": "Draw a diagram, a plot, or a page to explore.",
    "export": "Write a network for another tool.",
    "info": "Show a network's size and shape.",
    "explain": "Show threshold units as formulas.",
    "separable": "Say whether one unit is enough.",
    "states": "List a small network's states.",
    "sample": "Generate rows from noise.",
    "gallery": "List the classic machines, or print one.",
}


def note(text: str) -> None:
    print(text, file=sys.stderr)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"limen {limen.__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Build, prove and run networks of perceptrons.

    Exit status: 0 done or proved, 1 refuted or over a bound, 2 bad input, 3 unknown.
    """


def _application(arguments: list[str]) -> typer.Typer:
    """Only a command that is named is loaded, so that help and small jobs start at once."""
    app = typer.Typer(
        callback=_options,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, summary in COMMANDS.items():
        command = getattr(import_module(f"limen.cli.{name}"), name) if name in arguments else note
        app.command(name, short_help=summary)(command)
    return app


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    if sys.stderr.isatty():
        from limen.cli.bars import bar

        progress.display.set(bar)
    try:
        with warnings.catch_warnings(action="always", category=NoteWarning):
            warnings.showwarning = lambda message, *place, **more: note(f"note: {message}")
            _application(arguments)(arguments, prog_name="limen", windows_expand_args=False)
    except LimenError as error:
        note(f"error: {error}")
        sys.exit(BAD_INPUT)
    except OSError as error:  # standard output is full or closed
        note(f"error: {error.strerror}")
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(BAD_INPUT)
