import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import stdetect
from stdetect.cli import display, options
from stdetect.formats.annotations import DEFAULT_PATH

Videos = Annotated[
    Path | None, Option(metavar="DIR", help="Where the films are. The labels then name them relative to it.")
]
_Port = Annotated[int, Option(metavar="N", help="Serve on this port.  [default: any free one]", show_default=False)]
_NoBrowser = Annotated[bool, Option("--no-browser", help="Only print the page's address.")]


def review(
    hits: Annotated[Path, Argument(metavar="HITS", help="A file of hits, as scan or mine writes.")],
    annotations: options.Annotations = None,
    videos: Videos = None,
    action: options.Actions = None,
    min_score: Annotated[float | None, Option(metavar="P", help="Show only hits with at least this score.")] = None,
    port: _Port = 0,
    no_browser: _NoBrowser = False,
    quiet: options.Quiet = False,
) -> None:
    """Confirm, reject or adjust hits in your browser."""
    page = stdetect.review_hits(
        hits,
        annotations=annotations or DEFAULT_PATH,
        videos=videos,
        actions=action or (),
        min_score=min_score,
        port=port,
        progress=not quiet,
    )
    _show(page, no_browser, f"Count them with: stdetect summary {_arguments(annotations, videos, str(hits))}")


def annotate(
    films: Annotated[list[Path], Argument(metavar="VIDEO", help="The films to label.")],
    action: Annotated[str | None, Option(metavar="NAME", help="The action that new labels start with.")] = None,
    hits: Annotated[
        Path | None, Option("--hits", metavar="HITS", help="Start from these hits, such as those of scan --text.")
    ] = None,
    body: Annotated[bool, Option("--body", help="Draw the whole body, not the head and torso.")] = False,
    annotations: options.Annotations = None,
    videos: Videos = None,
    port: _Port = 0,
    no_browser: _NoBrowser = False,
    quiet: options.Quiet = False,
) -> None:
    """Label events in films, frame by frame, in your browser."""
    page = stdetect.annotate(
        films,
        action=action,
        hits=hits,
        body=body,
        annotations=annotations or DEFAULT_PATH,
        videos=videos,
        port=port,
        progress=not quiet,
    )
    _show(
        page, no_browser, f"Learn from them with: stdetect train {_arguments(annotations, videos, action or 'ACTION')}"
    )


def _show(page: stdetect.LabellingPage, no_browser: bool, next_step: str) -> None:
    try:
        with page:
            print(page.url, flush=True)
            display.note(f"Every change is saved at once, in {page.path.parent}. To stop, press Finish or Ctrl-C.")
            if not no_browser:
                page.open_browser()
            page.wait()
    finally:
        if counts := page.counts():
            display.note(f"\n{counts['confirmed']} confirmed and {counts['rejected']} rejected.\n{next_step}")


def _arguments(annotations: Path | None, videos: Path | None, first: str) -> str:
    given = {"--annotations": annotations, "--videos": videos}
    return shlex.join([first, *(word for option, path in given.items() if path for word in (option, str(path)))])
