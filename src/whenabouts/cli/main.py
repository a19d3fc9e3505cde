"""The `whenabouts` command."""

import atexit
import gc
import io
import logging
import os
import sys
from typing import Annotated

import typer

from whenabouts.cli import (
    ask,
    batch,
    bundle,
    chronology,
    data,
    evaluate,
    mine,
    rules,
    serve,
    timeline,
    train,
    typical,
)
from whenabouts.cli.startup import BRIEF, quick_start
from whenabouts.errors import WhenaboutsError

# Help is plain text, since importing rich would double the wait for it.
app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
for _command in (
    timeline.timeline,
    chronology.chronology,
    ask.ask,
    typical.typical,
    batch.batch,
    serve.serve,
    mine.mine,
    train.train,
    bundle.bundle,
    evaluate.evaluate,
):
    # Given no summary, the list of commands would cut each one off at the end of its line.
    app.command(short_help=(_command.__doc__ or "").partition("\n")[0])(_command)
app.add_typer(data.app, name="data")
app.add_typer(rules.app, name="rules")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"whenabouts {version('whenabouts')}")
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Read English text and tell when: its events, their order and dates, and what is typical of them."""
    if context.invoked_subcommand in BRIEF:
        context.with_resource(quick_start())


def _run(arguments: list[str] | None) -> None:
    """Run the app and flush its output now, for the interpreter would report a failure with a traceback."""
    try:
        app(arguments, prog_name="whenabouts")
    finally:
        try:
            sys.stdout.flush()
        except OSError:
            # What could not be written is still buffered, and must not fail again at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise


def main(arguments: list[str] | None = None) -> None:
    """Run a command. It exits with 0, 1 for a failure, 2 for wrong usage, or 130 on an interrupt."""
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    # The interpreter's last collection would walk every imported object, for nothing.
    atexit.register(gc.freeze)
    log, handler = logging.getLogger("whenabouts"), logging.StreamHandler()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        _run(arguments)
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
    except (WhenaboutsError, OSError) as error:
        from whenabouts.view.terminal import printable

        print(f"whenabouts: {printable(str(error))}", file=sys.stderr)
        sys.exit(1)
    finally:
        log.removeHandler(handler)
