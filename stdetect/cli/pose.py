from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import stdetect
from stdetect.cli import display, options
from stdetect.errors import InputError


def pose(
    videos: Annotated[list[Path], Argument(metavar="VIDEO...", help="Each shows one person.")],
    output: Annotated[
        Path | None,
        Option(metavar="PATH", help="A .npy file, or a folder for them.  [default: beside each video]"),
    ] = None,
    weights: Annotated[
        Path | None, Option(metavar="WHEEL", help="A wheel of MediaPipe 0.10.14, in place of the download.")
    ] = None,
    quiet: options.Quiet = False,
) -> None:
    """Write the skeleton of a person in a video, for classify."""
    destinations = {video: _destination(video, output) for video in videos}
    [(busiest, count)] = Counter(destinations.values()).most_common(1)
    if count > 1:
        raise InputError(f"{busiest}: {count} videos would be written to this one file")
    for video, destination in destinations.items():
        poses = stdetect.pose(video, output=destination, weights=weights, progress=not quiet)
        print(f"{destination}: a person in {poses.found} of {display.counted(len(poses.joints), 'frame')}")
        display.show_warnings(poses.warnings)


def _destination(video: Path, output: Path | None) -> Path:
    if output and not output.is_dir():
        return output
    return (output or video.parent) / f"{video.stem}.npy"
