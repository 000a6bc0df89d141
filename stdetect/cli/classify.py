import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import stdetect
from stdetect.cli import display, options
from stdetect.errors import InputError

if TYPE_CHECKING:
    from stdetect.api.classify import Classification

_METHODS = """For silhouettes or a fixed camera: csi, tmhi, star, star-hmm. For plain video: mhi-hog, salient-chamfer,
semantic-words. For joints: skeleton-svm, skeleton-dnn. For depth: depth-gaussian."""


def classify(
    method: Annotated[str | None, Option(metavar="NAME", help=_METHODS)] = None,
    train: Annotated[
        Path | None, Option(metavar="LIST.csv", help="Clips to learn from: path, action and optionally actor.")
    ] = None,
    test: Annotated[Path | None, Option(metavar="LIST.csv", help="Clips to name; with actions, to score too.")] = None,
    leave_one_actor_out: Annotated[
        bool, Option("--leave-one-actor-out", help="Name each actor's training clips after learning from the others.")
    ] = False,
    setting: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="A setting of the method. May be repeated.")
    ] = None,
    save: Annotated[Path | None, Option(metavar="MODEL", help="Write the trained model to this .npz file.")] = None,
    model: Annotated[Path | None, Option("--model", metavar="MODEL", help="Apply a saved model.")] = None,
    output: Annotated[Path | None, Option(metavar="FILE.csv", help="Write each clip's predicted action.")] = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the confusion matrix to this .png, .svg or .pdf file.")
    ] = None,
    quiet: options.Quiet = False,
) -> None:
    """Name the action of whole clips: video, silhouettes, skeletons or depth."""
    result = stdetect.classify(
        method,
        train=train,
        test=test,
        leave_one_actor_out=leave_one_actor_out,
        settings=dict(map(_setting, setting or ())),
        model=model,
        save=save,
        output=output,
        plot=plot,
        progress=not quiet,
    )
    if not output and (unlabelled := [clip for clip in result.predictions if not clip.action]):
        display.show_table(
            [["path", "predicted"], *([c.path, display.printable(c.predicted)] for c in unlabelled)], "<<"
        )
    if result.accuracy is not None:
        _show_scores(result)
    for path in filter(None, (save, output, plot)):
        display.note(f"Wrote {path}")
    display.show_warnings(result.warnings)


def _setting(text: str) -> tuple[str, object]:
    name, _, value = text.lower().partition("=")
    try:
        return name.strip().replace("-", "_"), json.loads(value)
    except ValueError as error:
        raise InputError(f"--set {text}: write NAME=VALUE, with a number, true or false") from error


def _show_scores(result: Classification) -> None:
    actions, counts = result.confusion()
    rows = [["action", "clips", "right", "most often mistaken for"]]
    for index, (action, row) in enumerate(zip(actions, counts.tolist(), strict=True)):
        clips, right, row[index] = sum(row), row[index], 0
        mistaken = f"{actions[row.index(max(row))]} ({max(row)})" if right < clips else ""
        rows += [[display.printable(action), str(clips), str(right), display.printable(mistaken)]] * (clips > 0)
    display.show_table(rows, "<>><")
    print(f"\naccuracy {result.accuracy:.3f}")
