"""Skeletons from ordinary video."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from stdetect.api import AnyPath, optional_path
from stdetect.errors import InputError
from stdetect.formats.files import atomic_write, check_writable
from stdetect.parallel import single_threaded_libraries
from stdetect.progress import progress_bar
from stdetect.recognizers.pose.blazepose import PoseTracker
from stdetect.video.reader import Video


@dataclass(frozen=True)
class Poses:
    """`joints` is frames x 33 x 4: x, y and z in the upright picture's pixels, and visibility. NaN means nobody."""

    joints: np.ndarray
    times_s: np.ndarray
    warnings: list[str]

    @property
    def found(self) -> int:
        """In how many frames."""
        return int(np.isfinite(self.joints[:, 0, 0]).sum())


def pose(
    video: AnyPath, *, output: AnyPath | None = None, weights: AnyPath | None = None, progress: bool = False
) -> Poses:
    """Follow one person through every frame. `output` is a .npy file, and `weights` a wheel of MediaPipe 0.10.14."""
    if destination := optional_path(output):
        check_writable(destination, ".npy")
    skeletons, times_s = [], []
    with Video(Path(video)) as film, single_threaded_libraries():
        tracker = PoseTracker(optional_path(weights))
        with progress_bar("Finding joints", film.promised_s, "s", progress) as bar:
            for picture, time_s in film.pictures(colour=True):
                skeletons.append(tracker.joints(picture).astype(np.float32))
                times_s.append(time_s)
                bar.update(min(film.read_s, bar.total or film.read_s) - bar.n)
    joints = np.array(skeletons)
    joints[..., :3] /= film.converter.shrink
    poses = Poses(joints, np.array(times_s), [f"{video}: {problem}" for problem in film.problems])
    if not poses.found:
        raise InputError(f"{video}: no person was found in it")
    if destination:
        with atomic_write(destination) as file:
            np.save(file, joints, allow_pickle=False)
    return poses
