"""Train the verifier's head, from crops of the same examples and background as the classifiers."""

from collections.abc import Sequence

import numpy as np

from stdetect.errors import InputError
from stdetect.progress import progress_bar
from stdetect.training.mining import SUSPECT
from stdetect.training.samples import Look
from stdetect.verifier.head import Head, fit_head
from stdetect.verifier.network import Network

_MOST_BACKGROUND = 1_000  # crops of video; each costs a run of the network


def embedded(looks: Sequence[Look], network: Network, *, seed: int, progress: bool) -> list[Look]:
    """The looks with vectors in place of crops: all that show an action, and a draw from the background."""
    fresh = [look for look in looks if look.vector is None]
    background = [look for look in fresh if not look.action]
    drawn = np.sort(np.random.default_rng(seed).permutation(len(background))[:_MOST_BACKGROUND])
    fresh = [look for look in fresh if look.action] + [background[index] for index in drawn]
    done = [look for look in looks if look.vector is not None]
    with progress_bar("Showing the verifier", len(fresh), "crops", progress) as bar:
        for look, vector in zip(fresh, network.embed(look.crop for look in fresh) if fresh else (), strict=True):
            done.append(look._replace(crop=b"", vector=vector))
            bar.update()
    return done


def train_head(looks: Sequence[Look], action: str, direction: np.ndarray) -> Head:
    vectors = np.array([look.vector for look in looks])
    shows_action = np.array([look.action == action for look in looks])
    if shows_action.all():
        raise InputError(f"too little footage without {action} to tell it from: name some in videos.csv as complete")
    head = fit_head(vectors, shows_action, direction)
    unchecked = np.array([not look.checked for look in looks]) & ~shows_action
    if not unchecked.any():
        return head
    scores = np.array([head.score(vector) for vector in vectors])
    trusted = ~unchecked | (scores <= np.quantile(scores[unchecked], 1 - SUSPECT))
    return fit_head(vectors[trusted], shows_action[trusted], direction)
