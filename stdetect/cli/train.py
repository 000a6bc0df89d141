import shlex
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

import stdetect
from stdetect.cli import display, options


def train(
    actions: Annotated[
        list[str] | None,
        Argument(metavar="ACTION", help="Its name, as in the annotations. Several are learnt together."),
    ] = None,
    every: Annotated[bool, Option("--all", help="Learn every action in the annotations.")] = False,
    annotations: options.Annotations = None,
    videos: options.Videos = None,
    stills: Annotated[list[Path] | None, Option(metavar="HEADS.csv", help="A list of photos. May be repeated.")] = None,
    output: Annotated[
        Path | None, Option(metavar="MODEL", help="Write to this .npz file, or folder for several actions.")
    ] = None,
    no_shipped: Annotated[bool, Option("--no-shipped", help="Leave out the shipped samples and background.")] = False,
    own_primer: Annotated[
        bool, Option("--own-primer", help="Learn to find the boxes from your labels, not as human ones.")
    ] = False,
    seed: Annotated[int, Option(metavar="N", help="The same seed and labels give the same model.")] = 0,
    no_verify: options.NoVerify = False,
    weights: options.Weights = None,
    quiet: options.Quiet = False,
) -> None:
    """Learn actions from your labels and the shipped samples."""
    if every == bool(actions):
        raise BadParameter("name the actions to learn, or give --all")
    how: dict[str, Any] = {"annotations": annotations, "videos": videos, "stills": stills or (), "weights": weights}
    how.update(shipped=not no_shipped, own_primer=own_primer, seed=seed, verify=not no_verify, progress=not quiet)
    if actions and len(actions) == 1:
        results = [stdetect.train(actions[0], output=output, **how)]
    else:
        results = stdetect.train_together(actions or None, folder=output, **how)
    choice = []
    for result in results:
        shipped = f", and the shipped samples ({result.shipped_events} events)" if result.shipped_events else ""
        rejected = f", against {display.counted(result.rejected, 'rejected hit')}" if result.rejected else ""
        photos = f" and {display.counted(result.own_photos, 'photo')}" if result.own_photos else ""
        print(f"Learnt {result.action} from {display.counted(result.own_events, 'event')}{photos} of yours", end="")
        print(f"{shipped}{rejected}.\nModel: {result.path}")
        if result.earlier:
            print(f"The earlier model is kept as {result.earlier}")
        choice += ["--model", str(result.path)] if output else ["--action", result.action]
    choice += ["--no-verify"] * no_verify
    print(f"Use {'them' if results[1:] else 'it'} with: stdetect scan VIDEO {shlex.join(choice)}")
    display.show_warnings(results[0].warnings)
