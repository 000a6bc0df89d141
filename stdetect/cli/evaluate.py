from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import stdetect
from stdetect.cli import display, options
from stdetect.formats.annotations import DEFAULT_PATH


def evaluate(
    hits: Annotated[
        Path | None, Argument(metavar="HITS", help="A file of hits. Without it the annotated videos are scanned.")
    ] = None,
    annotations: options.Annotations = None,
    videos: options.Videos = None,
    action: options.Actions = None,
    model: options.Models = None,
    top: Annotated[int, Option(metavar="N", min=1, help="Give precision and recall for the N best hits.")] = 20,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the precision-recall curves to this .png, .svg or .pdf file.")
    ] = None,
    report: options.Report = None,
    no_priming: options.NoPriming = False,
    no_verify: options.NoVerify = False,
    weights: options.Weights = None,
    no_cache: options.NoCache = False,
    quiet: options.Quiet = False,
) -> None:
    """Measure precision, recall and AP against annotations."""
    result = stdetect.evaluate(
        hits,
        annotations=annotations or DEFAULT_PATH,
        videos=videos,
        actions=action or (),
        models=model or (),
        plot=plot,
        report=report,
        priming=not no_priming,
        verify=not no_verify,
        weights=weights,
        cache=not no_cache,
        progress=not quiet,
    )
    display.show_models(result.models)
    display.show_curves(result.curves, top)
    display.note(f"\nWrote {plot}" if plot else "\nAdd --plot FILE.png for the precision-recall curves.")
    if report:
        display.note(f"Wrote {report}")
    display.show_warnings(result.warnings)
