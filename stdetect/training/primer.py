"""Train a primer from pictures with boxes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from stdetect.boosting.adaboost import Boosting, boost, with_floors
from stdetect.boxes import from_poses, iou, to_poses
from stdetect.detection.primer import FRAMING, GRID, SCALE_STEP, Canvas, Primer
from stdetect.features.hog import hog
from stdetect.features.integral import Windows
from stdetect.features.patches import Pyramid
from stdetect.parallel import ordered_map
from stdetect.progress import progress_bar

_ALARMS_PER_PICTURE = 8
_BOOSTING = Boosting(rounds=0, learning_rate=0.5, shrinkage=0.1, ramp=0.7, depth=2)
# The share of training windows that the soft cascade may drop. A head has many windows, and many frames.
_CASCADE_LOSS = 0.2


@dataclass(frozen=True)
class BoxedPicture:
    """A grey picture with one or more of its heads marked. Others may be there unmarked."""

    pixels: np.ndarray
    boxes: np.ndarray


def train_primer(pictures: Sequence[BoxedPicture], *, seed: int, progress: bool) -> Primer:
    """Boost on jittered boxes, against the false alarms of ever longer cascades. More boxes earn a longer one."""
    rng = np.random.default_rng(seed)
    marked = np.concatenate([picture.boxes for picture in pictures])
    aspect = float(np.median((marked[:, 2] - marked[:, 0]) / (marked[:, 3] - marked[:, 1])))
    copies = max(10, 1500 // len(marked))
    positives = Windows.of_stills(
        np.array([_jittered(p.pixels, box, aspect, rng) for p in pictures for box in p.boxes for _ in range(copies)])
    )
    rounds = int(np.clip(len(marked) // 2, 120, 1200))
    lengths = [max(rounds // share, 4) for share in (24, 10, 5, 3, 1)]
    settings = replace(_BOOSTING, features_per_round=min(rounds // 2, 256), samples_per_round=min(4 * rounds, 1000))
    negatives: list[np.ndarray] = []
    primer = None
    with progress_bar("Learning the primer", sum(lengths), "rounds", progress) as bar:
        for length in lengths:
            mined = np.resize(rng.permutation(len(pictures)), len(positives) // 12).tolist()
            jobs = [(pictures[i], primer, aspect, own) for i, own in zip(mined, rng.spawn(len(mined)), strict=True)]
            negatives += [cells for found in ordered_map(lambda job: _false_alarms(*job), jobs) for cells in found]
            against = Windows.of_stills(np.array(negatives))
            cascade = boost(positives, against, GRID, replace(settings, rounds=length), rng, bar.update)
            latest = against[-len(against) // 4 :]
            cascade = cascade.rescaled(*(float(np.median(cascade.score(side))) for side in (latest, positives)))
            primer = Primer(with_floors(cascade, positives, _CASCADE_LOSS), aspect)
    assert primer is not None
    return primer


def dimmed(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Films are darker than photos."""
    return cv2.convertScaleAbs(pixels, alpha=min(1, rng.uniform(0.25, 1.75)))


def _jittered(pixels: np.ndarray, box: np.ndarray, aspect: float, rng: np.random.Generator) -> np.ndarray:
    """A box's cells, off by as much as the scan's steps in position and scale leave it."""
    pose = to_poses(box, aspect)
    pose[:2] += rng.uniform(-0.5, 0.5, 2) * pose[2] / FRAMING.cells_per_box
    pose[2] *= SCALE_STEP ** rng.uniform(-0.5, 0.5)
    patch = dimmed(FRAMING.cut(Pyramid(pixels), pose, margin=1, rim=1), rng)
    return hog(cv2.flip(patch, 1) if rng.random() < 0.5 else patch, brightness=True)[1:-1, 1:-1]


def _false_alarms(
    picture: BoxedPicture, primer: Primer | None, aspect: float, rng: np.random.Generator
) -> list[np.ndarray]:
    # A picture that is turned over has no upright head, marked or not, so all that is found in it is false.
    turns = rng.choice([0, 0, 0, 0, 1, 2, 2, 3])
    canvas = Canvas(Pyramid(dimmed(np.ascontiguousarray(np.rot90(picture.pixels, turns)), rng)))
    if primer is None:
        windows = rng.choice(len(canvas.poses), _ALARMS_PER_PICTURE)
        scores = np.zeros(len(windows))
    else:
        _, scores, windows = primer.find(canvas, _ALARMS_PER_PICTURE)
    if turns == 0:
        overlaps = iou(from_poses(canvas.poses[windows], aspect)[:, None], picture.boxes).max(axis=1)
        windows = windows[(overlaps < 0.25) & (scores < 0.9)]  # a confident one is likely an unmarked head
    return [canvas.cells_of(window) for window in windows]
