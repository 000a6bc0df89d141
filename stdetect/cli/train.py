import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import stdetect
from stdetect.cli import display, options


def train(
    action: Annotated[str, Argument(metavar="ACTION", help="Its name, as in the annotations.")],
    annotations: options.Annotations = None,
    videos: options.Videos = None,
    stills: Annotated[list[Path] | None, Option(metavar="HEADS.csv", help="A list of photos. May be repeated.")] = None,
    output: Annotated[
        Path | None, Option(metavar="MODEL", help="Write the model to this .npz file, not to where scan looks.")
    ] = None,
    no_shipped: Annotated[bool, Option("--no-shipped", help="Leave out the shipped samples and background.")] = False,
    own_primer: Annotated[
        bool, Option("--own-primer", help="Learn to find the boxes from your labels, not as human heads.")
    ] = False,
    seed: Annotated[int, Option(metavar="N", help="The same seed and labels give the same model.")] = 0,
    no_verify: options.NoVerify = False,
    weights: options.Weights = None,
    quiet: options.Quiet = False,
) -> None:
    """Learn an action from your labels and the shipped samples."""
    result = stdetect.train(
        action,
        annotations=annotations,
        videos=videos,
        stills=stills or (),
        output=output,
        shipped=not no_shipped,
        own_primer=own_primer,
        seed=seed,
        verify=not no_verify,
        weights=weights,
        progress=not quiet,
    )
    shipped = f", and the shipped samples ({result.shipped_events} events)" if result.shipped_events else ""
    print(f"Learnt {result.action} from {result.own_events} events and {result.own_photos} photos of yours{shipped}.")
    print(f"Model: {result.path}")
    if result.earlier:
        print(f"The earlier model is kept as {result.earlier}")
    choice = ["--model", str(result.path)] if output else ["--action", result.action]
    choice += ["--no-verify"] * no_verify
    print(f"Use it with: stdetect scan VIDEO {shlex.join(choice)}")
    display.show_warnings(result.warnings)
