from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import stdetect
from stdetect.cli import display, options
from stdetect.cli.mine import Script, Subtitles
from stdetect.scores import POSSIBLE

_FEWEST_ROWS, _MOST_ROWS = 3, 20
_SOME_FAILED = 3


def scan(
    videos: Annotated[list[Path], Argument(metavar="VIDEO", help="Films to scan, or folders of them.")],
    action: options.Actions = None,
    model: options.Models = None,
    text: Annotated[
        list[str] | None, Option(metavar="WORDS", help="Search by these words, with no training. May be repeated.")
    ] = None,
    top: Annotated[
        int | None,
        Option(metavar="N", help="Keep the N best hits of each action.  [default: show the best, write all]"),
    ] = None,
    min_score: Annotated[float, Option(metavar="P", help="Keep only hits with at least this probability.")] = 0,
    output: Annotated[Path | None, Option(metavar="HITS", help="Write the hits to this .csv or .json file.")] = None,
    report: options.Report = None,
    script: Script = None,
    subtitles: Subtitles = None,
    no_priming: options.NoPriming = False,
    no_verify: options.NoVerify = False,
    weights: options.Weights = None,
    no_cache: options.NoCache = False,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Scan on this Dask cluster, whose workers can read the films.")
    ] = None,
    quiet: options.Quiet = False,
) -> None:
    """Find actions in films, best hits first."""
    result = stdetect.scan(
        videos,
        actions=action or (),
        models=model or (),
        text=text or (),
        top=top,
        min_score=min_score,
        output=output,
        report=report,
        script=script,
        subtitles=subtitles,
        priming=not no_priming,
        verify=not no_verify,
        weights=weights,
        cache=not no_cache,
        scheduler=scheduler,
        progress=not quiet,
    )
    display.show_models(result.models)
    for name in result.likely_events:
        hits = [hit for hit in result.hits if hit.action == name]
        possible = sum(hit.score >= POSSIBLE for hit in hits)
        shown = hits if top else hits[: min(max(possible, _FEWEST_ROWS), _MOST_ROWS)]
        display.show_hits(name, shown, result.likely_events[name], name_videos=result.films != videos[:1])
        if possible > len(shown):
            print(f"and {possible - len(shown)} more, likely or possible; --top {possible} shows them")
    display.note("\nA score is the estimated probability that the hit is right. Hits of one event count once.")
    if output:
        display.note(f"Wrote {len(result.hits)} hits to {output}")
    if report:
        display.note(f"Wrote {report}")
    display.show_warnings(result.warnings)
    for failure in result.failures:
        display.note(f"failed: {display.printable(failure)}")
    if result.failures:
        display.note(f"{display.counted(len(result.films), 'film')} scanned, {len(result.failures)} failed")
        raise Exit(_SOME_FAILED)
