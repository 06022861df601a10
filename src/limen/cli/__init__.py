"""The `limen` command."""

import ctypes
import io
import os
import sys
import traceback
import warnings
from importlib import import_module
from typing import Annotated

import typer

import limen
from limen.support import files, options, progress
from limen.support.errors import LimenError, NoteWarning

DONE, REFUTED, BAD_INPUT, UNKNOWN, FAULT = range(5)
INTERRUPTED, CLOSED_PIPE = 130, 141  # as a shell reports SIGINT and SIGPIPE

# Each is the function of that name in the module of that name.
COMMANDS = {
    "open": "Open the workbench in a browser.",
    "demo": "Make the classic machines, and a guided tour of them.",
    "build": "Build a network for a specification, and prove it.",
    "learn": "Learn a network from a table.",
    "check": "Prove or refute networks against a specification.",
    "robust": "Prove that nearby rows keep their labels.",
    "step": "Show one step of gradient descent.",
    "run": "Run a network, or list its truth table.",
    "draw": "Draw a diagram, a plot, or a page to explore.",
    "export": "Write a network for another tool.",
    "info": "Show a network's size and shape.",
    "explain": "Show units as formulas, or why a row has its label.",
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
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Build, prove and run networks of perceptrons.

    Exit status: 0 done or proved, 1 refuted or over a bound, 2 bad input, 3 unknown,
    4 a fault in limen or in the machine.
    """
    command = context.command.commands[context.invoked_subcommand]  # type: ignore[attr-defined]
    by_parameter = {
        flag[2:].replace("-", "_"): each.opts[0]
        for each in command.params
        for flag in each.opts
        if flag.startswith("--") and flag != "--output"
    }
    if "show" in by_parameter:  # which is the library's `output`
        by_parameter["output"] = "--show"
    context.with_resource(options.flags.set(by_parameter))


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
    """Run a command, and exit with its status. Only a verdict can make that 1."""
    if arguments is not None:
        sys.exit(_status(arguments))
    _override_exit_status(FAULT)
    status = _status(sys.argv[1:])
    _override_exit_status(status)
    sys.exit(status)


def _override_exit_status(status: int) -> None:
    """OpenBLAS and LLVM call C's exit(1) when they give up. The latest override counts."""
    if sys.platform == "linux":
        libc = ctypes.CDLL(None)
        libc["__cxa_atexit"](libc._exit, ctypes.c_void_p(status), None)


def _status(arguments: list[str]) -> int:
    try:
        return _run(arguments)
    except LimenError as error:
        note(f"error: {error}")
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return CLOSED_PIPE
    except MemoryError:
        note("error: there is too little memory for this job")
    except OSError as error:
        note(f"error: {error.strerror or error}")
        _discard_output()
    except Exception:
        traceback.print_exc()
        note("error: this is a fault in limen or in its installation; please report it")
    return FAULT


def _run(arguments: list[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    if sys.stderr.isatty():
        from limen.cli.bars import bar

        progress.display.set(bar)
    with warnings.catch_warnings(action="always", category=NoteWarning), files.protecting_inputs():
        warnings.showwarning = lambda message, *place, **more: note(f"note: {message}")
        try:
            _application(arguments)(arguments, prog_name="limen", windows_expand_args=False)
        except SystemExit as stop:
            if isinstance(stop.__context__, BrokenPipeError | typer.Abort):  # Typer's status is 1
                raise stop.__context__ from None
            sys.stdout.flush()
            return int(stop.code or DONE)
    return DONE


def _discard_output() -> None:
    """Standard output is full or closed, and Python would try it again on its way out."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
