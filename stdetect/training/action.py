"""Samples in, model out."""

import numpy as np

from stdetect.detection.model import Model
from stdetect.detection.primer import Primer
from stdetect.errors import InputError
from stdetect.progress import progress_bar
from stdetect.training import classifiers
from stdetect.training.looks import train_head
from stdetect.training.mining import stage_lengths
from stdetect.training.samples import Samples, Status

_FEWEST_BACKGROUND_FRAMES = 48


def train_action(
    action: str,
    samples: Samples,
    primer: Primer,
    direction: np.ndarray | None,
    *,
    box_kind: str = "head",
    seed: int = 0,
    progress: bool = False,
) -> Model:
    """`direction` is that of the action's name. Without it the verifier gets no head, and looks need no vectors."""
    background = sum(np.count_nonzero(clip.status != Status.BUSY) for clip in samples.clips)
    if background < _FEWEST_BACKGROUND_FRAMES or all(still.action == action for still in samples.stills):
        raise InputError(f"too little footage without {action} to tell it from: name some in videos.csv as complete")
    extents = classifiers.typical_extents(samples.examples(action))
    shape_rng, motion_rng = np.random.default_rng(seed).spawn(2)

    rounds = sum(stage_lengths(classifiers.keyframe_boosting(samples, action).rounds))
    with progress_bar("Learning the keyframe", rounds, "rounds", progress) as bar:
        keyframe = classifiers.train_keyframe(samples, action, shape_rng, bar.update)
    rounds = sum(stage_lengths(classifiers.CUBOID_BOOSTING.rounds))
    with progress_bar("Learning the motion", rounds, "rounds", progress) as bar:
        cuboid = classifiers.train_cuboid(samples, action, extents, motion_rng, bar.update)
    head = None if direction is None else train_head(samples.looks, action, direction)
    return Model(action, box_kind, primer, keyframe, cuboid, extents, tuple(sorted(set(samples.videos))), seed, head)
