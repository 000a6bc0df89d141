from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import stdetect
from stdetect.cli import display, options

_ROWS_SHOWN = 20


def scan(
    videos: Annotated[list[Path], Argument(metavar="VIDEO", help="The films to scan.")],
    action: options.Actions = None,
    model: options.Models = None,
    top: Annotated[
        int | None, Option(metavar="N", help="Keep the N best hits of each action.  [default: show 20, write all]")
    ] = None,
    output: Annotated[Path | None, Option(metavar="HITS", help="Write the hits to this .csv or .json file.")] = None,
    no_priming: options.NoPriming = False,
    no_verify: options.NoVerify = False,
    no_cache: Annotated[
        bool, Option("--no-cache", help="Keep nothing between scans, as this version never does.")
    ] = False,
    quiet: options.Quiet = False,
) -> None:
    """Find actions in films, best hits first."""
    result = stdetect.scan(
        videos,
        actions=action or (),
        models=model or (),
        top=top,
        output=output,
        priming=not no_priming,
        progress=not quiet,
    )
    display.show_models(result.models)
    for name in result.models:
        hits = [hit for hit in result.hits if hit.action == name]
        display.show_hits(name, hits[: top or _ROWS_SHOWN], name_videos=len(videos) > 1)
    display.note("\nScores rank the hits; they are not probabilities. Any film has best hits, so look at them.")
    if output:
        display.note(f"Wrote {len(result.hits)} hits to {output}")
    display.show_warnings(result.warnings)
