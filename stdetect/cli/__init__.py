"""The command line: a thin layer over the Python functions. Commands import them late, to keep --help quick."""

import io
import os
import signal
import sys
from typing import NoReturn

import typer

from stdetect.cli.classify import classify
from stdetect.cli.clips import clips
from stdetect.cli.convert import convert
from stdetect.cli.demo import demo
from stdetect.cli.evaluate import evaluate
from stdetect.cli.explain import explain
from stdetect.cli.index import index
from stdetect.cli.mine import mine
from stdetect.cli.pose import pose
from stdetect.cli.review import annotate, review
from stdetect.cli.scan import scan
from stdetect.cli.summary import summary
from stdetect.cli.train import train
from stdetect.errors import InputError

app = typer.Typer(
    help="Find human actions in films: when, where in the frame, and for how long.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (scan, review, summary, annotate, mine, train, evaluate, explain, clips, convert, classify, pose, demo):
    app.command()(command)
app.add_typer(index, name="index")


class _Interrupted(BaseException):
    """Ctrl-C, in a form that unwinds through Typer untouched."""


def _interrupt(*_: object) -> NoReturn:
    raise _Interrupted


def main() -> None:
    signal.signal(signal.SIGINT, _interrupt)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a film's name may lie outside the console's character set
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="stdetect")
    except InputError as error:
        _stop(str(error), 1)
    except OSError as error:
        _stop(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    except _Interrupted:
        _stop("interrupted", 130)


def _stop(message: str, status: int) -> NoReturn:
    sys.stdout.flush()
    print(f"stdetect: {message}", file=sys.stderr, flush=True)
    os._exit(status)  # files are already cleaned up, and a plain exit would wait for the worker threads
