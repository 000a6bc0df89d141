"""Accuracy with each scene scanned by models that never saw it. The shipped primer learnt from photos alone."""

from dataclasses import dataclass, replace
from pathlib import Path

import datasets
import numpy as np
from sklearn.linear_model import LogisticRegression

import stdetect
from stdetect import store
from stdetect.api.evaluate import video_truths
from stdetect.boxes import iou
from stdetect.detection.model import load_primer
from stdetect.evaluation.scoring import by_moment
from stdetect.formats.hits import Hit
from stdetect.models import load_model
from stdetect.parallel import ordered_map, single_threaded_libraries
from stdetect.scores import LIKELY, POSSIBLE
from stdetect.training.action import train_action
from stdetect.training.samples import Samples

CANDIDATES_A_MINUTE = 40
# Whether each has the cuboid classifier, and the verifier.
STAGES = {
    "primer and keyframe": (False, False),
    "+ cuboids": (True, False),
    "+ verifier": (True, True),
    "verifier without cuboids": (False, True),
}


@dataclass
class Fold:
    videos: list
    models: list[Path]


def train_without(left_out, sources, directions, seed, folder):
    """Models from every source whose name does not start with `left_out`, for the actions in `directions`."""
    samples = Samples().extend(found for name, found in sources.items() if not name.startswith(left_out))
    folder.mkdir(parents=True)

    def train(action):
        model = train_action(action, samples, load_primer(store.SHIPPED_PRIMER), directions[action], seed=seed)
        model.save(path := folder / f"{action}.npz")
        return path

    with single_threaded_libraries():
        return list(ordered_map(train, directions))


def without_motion(path):
    """A copy of a model whose cuboid classifier says nothing."""
    model = load_model(path)
    one = model.cuboid[:1]
    silent = replace(one, votes=0 * one.votes, floors=np.full_like(one.floors, -1))
    replace(model, cuboid=silent).save(copy := path.with_suffix(".still.npz"))
    return copy


def scan_folds(folds, *, motion=True, **options):
    hits, duration_s = [], 0.0
    for fold in folds:
        models = fold.models if motion else [without_motion(path) for path in fold.models]
        result = stdetect.scan([video.path for video in fold.videos], models=models, **options)
        hits += result.hits
        duration_s += result.duration_s
    return sorted(hits, key=Hit.rank), duration_s


def average_precisions(hits, name):
    curves = stdetect.evaluate(hits, annotations=datasets.ROOT / "annotations" / name).curves
    return "; ".join(
        f"{action} " + ", ".join(f"{measure} AP {curve.average_precision:.3f}" for measure, curve in its.items())
        for action, its in curves.items()
    )


def truths_of(folds):
    return [truth for fold in folds for video in fold.videos for truth in video_truths(video)]


def candidate_recall(hits, truths, duration_s):
    """Events with one of the best candidates between their keyframe and their end, on the right head."""
    best = hits[: round(CANDIDATES_A_MINUTE * duration_s / 60)]
    found = [
        any(
            hit.video == truth.video
            and truth.keyframe_s <= hit.keyframe_s < truth.end_s
            and iou(np.array(hit.box), np.array(truth.box)) >= 0.3
            for hit in best
        )
        for truth in truths
        if not truth.difficult
    ]
    return f"{sum(found)} of {len(found)} events in the best {CANDIDATES_A_MINUTE} candidates a minute"


def verdicts(hits, truths):
    """Each hit that is not on a difficult event, and whether it is right by moment."""
    for hit in hits:
        its = [truth for truth in truths if truth.action == hit.action]
        for right in by_moment([hit], its).right:
            yield hit, right


def calibration(hits, truths):
    """How often hits of each verdict are right, and the correction to the log-odds that would fit best."""
    scores, right = np.array([(hit.score, right) for hit, right in verdicts(hits, truths)]).T
    bands = []
    for low, high in ((0.9, 2), (LIKELY, 0.9), (POSSIBLE, LIKELY), (0.01, POSSIBLE)):
        band = (scores >= low) & (scores < high)
        bands.append(f"from {low}: {right[band].sum():.0f} of {band.sum()} right, {scores[band].sum():.1f} expected")
    plausible = scores > 0.01
    log_odds = np.log(scores / (1 - scores))[plausible, None]
    fit = LogisticRegression(alpha=0.01).fit(log_odds, right[plausible])
    return "; ".join([*bands, f"best fit {fit.coef_.item():.2f} x log-odds {fit.intercept_.item():+.2f}"])
