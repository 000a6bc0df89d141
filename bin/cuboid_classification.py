"""The paper's classification experiments: cuboids at the labelled boxes, and photos."""

import time
from collections import defaultdict
from contextlib import nullcontext
from dataclasses import replace
from typing import NamedTuple
from unittest import mock

import datasets
import numpy as np

from stdetect.boosting import adaboost
from stdetect.boxes import to_poses
from stdetect.detection.tracks import Track
from stdetect.detection.windows import (
    CUBOID,
    CUBOID_GRID,
    KEYFRAME_GRID,
    MARGIN,
    cuboid_cells,
    keyframe_cells,
    time_cells,
)
from stdetect.features.hof import mirror_hof
from stdetect.features.hog import ORIENTATIONS, hog, mirror_hog
from stdetect.features.integral import Windows, moving_integral, still_integral
from stdetect.features.lanes import LANES
from stdetect.features.patches import Pyramid
from stdetect.index.timing import event_times
from stdetect.training.classifiers import CUBOID_BOOSTING
from stdetect.training.footage import labelled_stretches

RANDOM = "random motion"
BOOSTING = replace(CUBOID_BOOSTING, rounds=100, samples_per_round=300)
_SIDE = CUBOID.cells + 2 * MARGIN


class Cuboid(NamedTuple):
    label: str
    group: str  # held out together
    flow: np.ndarray
    shape: np.ndarray  # HOG of every frame
    keyframe: int
    still: np.ndarray  # the keyframe classifier's cells


def read_cuboids(data, aspect, rng):
    """Every clear event, and in each stretch of film a cuboid at a random time, place and size away from events."""
    cuboids = []
    for name in ("film", "web"):
        for scene, videos in datasets.scenes(data, name).items():
            for stretch, events in (p for v in videos for p in labelled_stretches(v, event_times(v), print)):
                pictures = [Pyramid(frame.pixels) for frame in stretch.frames]
                spots = [
                    (e.event.action, e.start, e.keyframe, e.end, to_poses(e.box, aspect))
                    for e in events
                    if e.is_example
                ]
                rows, columns = pictures[0].shape
                for keyframe in rng.permutation(stretch.own)[: len(stretch.own) // 16]:
                    if not any(event.start - 18 < keyframe < event.end + 6 for event in events):
                        pose = rng.uniform((0.15, 0.2, 0.2), (0.85, 0.6, 0.6)) * (columns, rows, rows)
                        spots.append((RANDOM, keyframe - 6, keyframe, keyframe + 18, pose))
                for label, start, keyframe, end, pose in spots:
                    track = Track.fixed(range(max(start, 0), min(end, len(pictures))), pose)
                    flow = cuboid_cells(pictures, [frame.time_s for frame in stretch.frames], track)
                    shape = np.array([hog(CUBOID.cut(pictures[i], pose, MARGIN, rim=1)) for i in track.frames])
                    still = keyframe_cells(pictures[min(keyframe + 2, track.frames[-1])], pose)
                    group = scene if name == "film" else name
                    cuboids.append(Cuboid(label, group, flow, shape, keyframe - track.first, still))
    return cuboids


class _BothHalves:
    """A bank whose features lie in the left window, of HOF, or in the one of HOG beside it."""

    def sample(self, count, rng):
        features = CUBOID_GRID.sample(count, rng)
        features[::2, 5:] += _SIDE
        return features


def _placed(integral, frames, copies, rng):
    """`copies` of each window at random shifts, or with 0 one in the middle."""
    if not copies:
        return Windows.at(integral, frames, MARGIN, MARGIN)
    frames = np.repeat(frames, copies, axis=0)
    return Windows.at(integral, frames, *rng.integers(0, 2 * MARGIN + 1, (2, len(frames))))


def _moving(cuboids, copies, rng):
    views = [(c, np.concatenate([c.flow, c.shape], axis=2)) for c in cuboids]
    views += [(c, np.concatenate([mirror_hof(c.flow), mirror_hog(c.shape)], axis=2)) for c in cuboids if copies]
    integral, starts = moving_integral([cells for _, cells in views])
    bounds = [
        time_cells(np.array([c.keyframe]), np.maximum([[c.keyframe, len(cells) - c.keyframe]], 3), len(cells)) + start
        for (c, cells), start in zip(views, starts, strict=True)
    ]
    return _placed(integral, np.concatenate(bounds), copies, rng)


def still_windows(cells, copies, rng):
    cells = np.concatenate([cells, mirror_hog(np.array(cells))]) if copies else np.array(cells)
    return _placed(still_integral(cells), np.arange(len(cells))[:, None], copies, rng)


def haar_directions(lanes, rng):
    """In place of Fisher's direction: one channel, with the fixed signs of a Haar feature over the block's parts."""
    signs = {1: [[1]], 2: [[1, -1]], 4: [[1, -1, 1, -1], [1, 1, -1, -1], [1, -1, -1, 1]]}

    def directions(positives, *_):
        count, parts = len(positives), positives.shape[2] // LANES
        chosen = np.zeros((count, parts, LANES), np.float32)
        chosen[np.arange(count), :, rng.integers(0, lanes, count)] = rng.choice(signs[parts], count)
        return chosen.reshape(count, -1)

    return mock.patch.object(adaboost, "discriminants", directions)


def held_out_scores(cuboids, photos, rival, rng):
    """By classifier: whether each cuboid is a drink, and its score from a classifier that never saw its group."""
    pairs = defaultdict(list)
    cuboids = [cuboid for cuboid in cuboids if cuboid.label in ("drinking", rival)]
    for group in sorted({cuboid.group for cuboid in cuboids}):
        held = [cuboid for cuboid in cuboids if cuboid.group == group]
        sides = [[c for c in cuboids if c.group != group and c.label == label] for label in ("drinking", rival)]
        moving = [_moving(side, 6, rng) for side in sides], _moving(held, 0, rng)
        stills = [[cuboid.still for cuboid in side] for side in sides]
        with_photos = [[*own, *photos[label]] for own, label in zip(stills, ("drinking", rival), strict=True)]
        unseen = still_windows([cuboid.still for cuboid in held], 0, rng)
        trials = {
            "HOF": (*moving, CUBOID_GRID),
            "HOF + HOG": (*moving, _BothHalves()),
            "keyframe": ([still_windows(side, 6, rng) for side in stills], unseen, KEYFRAME_GRID),
            "keyframe, with photos": ([still_windows(side, 1, rng) for side in with_photos], unseen, KEYFRAME_GRID),
            "HOF, Haar": (*moving, CUBOID_GRID),
        }
        for name, (training, test, grid) in trials.items():
            with haar_directions(5, rng) if "Haar" in name else nullcontext():
                cascade = adaboost.boost(*training, grid, BOOSTING, rng)
            cascade = cascade.rescaled(*(float(cascade.score(side).mean()) for side in training[::-1]))
            pairs[name] += zip([cuboid.label == "drinking" for cuboid in held], cascade.score(test), strict=True)
    return {name: tuple(zip(*listed, strict=True)) for name, listed in pairs.items()}


def learners_on_photos(training, test, rounds, rng):
    """For each kind of learner: the truth and the scores after each number of rounds, and the seconds to train."""
    sides = [still_windows(training[label], 1, rng) for label in ("drinking", "smoking")]
    unseen = still_windows([*test["drinking"], *test["smoking"]], 0, rng)
    truth = np.arange(len(unseen)) < len(test["drinking"])
    for name, features in (("Fisher", 48), ("Haar", 48), ("Haar, 4 times the features", 192)):
        began = time.process_time()
        with haar_directions(ORIENTATIONS, rng) if "Haar" in name else nullcontext():
            settings = replace(BOOSTING, rounds=max(rounds), features_per_round=features, learning_rate=0.35)
            cascade = adaboost.boost(*sides, KEYFRAME_GRID, settings, rng)
        yield name, truth, [cascade[:count].score(unseen) for count in rounds], time.process_time() - began
