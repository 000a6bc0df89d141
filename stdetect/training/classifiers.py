"""Learn an action's two classifiers from samples: its look at the keyframe, and its motion."""

from collections.abc import Callable, Iterator

import numpy as np

from stdetect.boosting.adaboost import Boosting, with_floors
from stdetect.boosting.cascade import Cascade
from stdetect.detection.tubes import KEYFRAME_STEP
from stdetect.detection.windows import CUBOID_GRID, KEYFRAME_GRID, LONGEST_EXTENT, MARGIN, time_cells
from stdetect.features.hof import mirror_hof, zoom_hof
from stdetect.features.hog import mirror_hog
from stdetect.features.integral import Windows, moving_integral, still_integral
from stdetect.training.mining import boost_with_mining
from stdetect.training.samples import Example, Samples, Status

CUBOID_BOOSTING = Boosting(rounds=300, features_per_round=48, samples_per_round=400, learning_rate=0.15, shrinkage=0.2)
_SHORTEST_EXTENT = (3, 5)
_JITTERS = 6  # cuboids for each mirroring and zoom of an example
_MOST_ZOOMS = 3
_ENOUGH_VIEWS = 300  # examples times zooms; each takes memory, and many examples bring their own variety


def keyframe_boosting(samples: Samples, action: str) -> Boosting:
    """Deep and long for hundreds of photos, short for a few events, which it would only learn by heart."""
    stills = sum(still.action == action for still in samples.stills)
    rounds, depth = int(np.clip(stills, 150, 1800)), 4 if stills > 400 else 2
    return Boosting(rounds, features_per_round=64, learning_rate=0.35, shrinkage=0.3, ramp=0.8, depth=depth)


def train_keyframe(samples: Samples, action: str, rng: np.random.Generator, on_round: Callable[[], object]) -> Cascade:
    cells = np.array([still.cells for still in samples.stills])
    shows_action = np.array([still.action == action for still in samples.stills])
    checked = np.array([still.checked for still in samples.stills])
    # Examples count both ways round. Background is plentiful, so half of it is mirrored, which halves the memory.
    mirrored = ~shows_action & (rng.random(len(cells)) < 0.5)
    cells[mirrored] = mirror_hog(cells[mirrored])
    integral = still_integral(np.concatenate([cells, mirror_hog(cells[shows_action])]))

    def shifted(stills: np.ndarray, copies: int) -> Windows:
        return _randomly_shifted(integral, np.repeat(stills, copies)[:, None], rng)

    positives = shifted(np.concatenate([np.flatnonzero(shows_action), np.arange(len(cells), len(integral))]), 2)
    background = shifted(np.flatnonzero(~shows_action), 4)
    settings, checked = keyframe_boosting(samples, action), np.repeat(checked[~shows_action], 4)
    return boost_with_mining(positives, background, checked, KEYFRAME_GRID, settings, rng, on_round)[0]


def typical_extents(examples: list[Example]) -> np.ndarray:
    """The starts and durations to try: short and long rises, by short, middling and long remainders."""
    extents = np.array([_extent(example) for example in examples])
    before, after = np.quantile(extents[:, 0], (0.3, 0.8)), np.quantile(extents[:, 1], (0.15, 0.5, 0.85))
    return np.unique(np.round([(b, a) for b in before for a in after]).astype(np.int64), axis=0)


def train_cuboid(
    samples: Samples,
    action: str,
    extents: np.ndarray,
    rng: np.random.Generator,
    on_round: Callable[[], object],
) -> Cascade:
    """Learn the action's motion, against the primer's other tracks and all other actions."""
    clips: list[np.ndarray] = []
    wanted, others, checked = [], [], []  # windows are (clip, bounds of time cells)
    zooms = int(np.clip(_ENOUGH_VIEWS // len(samples.examples(action)), 1, _MOST_ZOOMS))
    for clip in samples.clips:
        keyframes = np.flatnonzero(clip.status != Status.BUSY)[::KEYFRAME_STEP]
        rivals = [example.keyframe for example in clip.examples if example.action != action]
        keyframes = np.concatenate([keyframes, np.repeat(rivals, _JITTERS)]).astype(int)
        others.append((len(clips), time_cells(keyframes[:, None], extents, len(clip.cells))))
        checked.append(np.repeat(clip.status[keyframes] != Status.UNCHECKED, len(extents)))
        clips.append(mirror_hof(clip.cells) if rng.random() < 0.5 else clip.cells)
        for example in (example for example in clip.examples if example.action == action):
            for cells, bounds in _variations(clip.cells, example, extents, zooms, rng):
                wanted.append((len(clips), bounds))
                clips.append(cells)
    integral, starts = moving_integral(clips)
    positives, background = (
        _randomly_shifted(integral, np.concatenate([bounds + starts[clip] for clip, bounds in side]), rng)
        for side in (wanted, others)
    )
    cascade, typical = boost_with_mining(
        positives, background, np.concatenate(checked), CUBOID_GRID, CUBOID_BOOSTING, rng, on_round
    )
    # Floors set by the examples, which the classifier knows by heart, would drop new ones. The better half of
    # the background is a safer guide.
    scores = cascade.score(typical)
    return with_floors(cascade, typical[scores >= np.median(scores)], loss=0.05)


def _extent(example: Example) -> np.ndarray:
    extent = example.keyframe - example.start, example.end - example.keyframe
    return np.clip(extent, _SHORTEST_EXTENT, LONGEST_EXTENT)


def _variations(
    cells: np.ndarray, example: Example, extents: np.ndarray, zooms: int, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """An example's cells mirrored and zoomed, each with cuboids jittered in time."""
    extent = np.clip(_extent(example), extents.min(axis=0), extents.max(axis=0))
    first = max(example.keyframe - int(1.4 * extent[0]) - 2, 0)
    cells = cells[first : example.keyframe + int(1.4 * extent[1]) + 3]
    for view in (cells, mirror_hof(cells)):
        for zoom in (1, *2 ** rng.uniform(-0.3, 0.3, zooms - 1)):
            # Rather late than early: a hit should show the cup at the mouth.
            keyframes = np.minimum(example.keyframe - first + rng.uniform(-0.5, 2.5, _JITTERS), len(cells) - 1)
            jittered = extent * 2 ** rng.uniform(-0.4, 0.4, (_JITTERS, 2))
            yield zoom_hof(view, zoom), time_cells(keyframes, jittered, len(cells))


def _randomly_shifted(integral: np.ndarray, frames: np.ndarray, rng: np.random.Generator) -> Windows:
    return Windows.at(integral, frames, *rng.integers(0, 2 * MARGIN + 1, (2, len(frames))))
