"""Star skeletons as symbols, and a hidden Markov model of each action."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from stdetect.recognizers.base import Arrays, Recognizer, setting
from stdetect.recognizers.codebook import learn_codebook, nearest_codes
from stdetect.recognizers.figure import HEIGHT, find_figure
from stdetect.recognizers.hmm import log_likelihood, train_hmm
from stdetect.recognizers.star_skeleton import star_skeleton
from stdetect.recognizers.svm import squared_distances

_DIRECTIONS = 24
_SHARPNESS = 30


@dataclass(eq=False, repr=False, kw_only=True)
class StarHMM(Recognizer):
    """The action whose model makes the clip's symbols likeliest wins."""

    takes = "silhouettes"
    symbols: int = setting(192, 2, 1024)
    states: int = setting(4, 1, 32)
    speed_weight: float = setting(35.0, 0, 100)
    mirror: bool = setting(True)

    def describe(self, clip: ArrayLike) -> np.ndarray:
        """Per frame, how far the star reaches in each direction, and how its centre moves."""
        figure = find_figure(clip, mirror=self.mirror)
        reaches = [_reach(star_skeleton(patch)) for patch in figure.patches]
        speeds = np.gradient(figure.centres, axis=0) * self.speed_weight
        return (np.hstack([reaches, speeds]) / HEIGHT).astype(np.float32)

    def _learn(self, descriptions: Sequence[np.ndarray], labels: np.ndarray) -> Arrays:
        codebook = learn_codebook(np.concatenate(descriptions), self.symbols)
        distances = squared_distances(codebook, codebook)
        blur = np.exp(-distances / (np.median(np.sort(distances)[:, 1]) + 1e-6))
        sequences = [nearest_codes(rows, codebook) for rows in descriptions]
        models = [
            train_hmm([sequences[i] for i in np.flatnonzero(labels == label)], self.states, blur / blur.sum(axis=0))
            for label in range(len(self.classes_))
        ]
        transitions, emissions = map(np.array, zip(*models, strict=True))
        return {"codebook": codebook, "transitions": transitions, "emissions": emissions}

    def _scores(self, description: np.ndarray) -> np.ndarray:
        codebook, transitions, emissions = (self.arrays_[name] for name in ("codebook", "transitions", "emissions"))
        if emissions.shape[1] != len(codebook) or min(transitions.min(), emissions.min()) <= 0:
            raise ValueError("the emissions and transitions are not probabilities of these symbols")
        symbols = nearest_codes(description, codebook)
        return np.array([log_likelihood(symbols, *model) for model in zip(transitions, emissions, strict=True)])


def _reach(tips: np.ndarray) -> np.ndarray:
    """A vector of one length for any number of tips, in any order."""
    turns = np.arctan2(*tips.T)[:, None] - np.linspace(0, 2 * np.pi, _DIRECTIONS, endpoint=False)
    return (np.hypot(*tips.T)[:, None] * np.exp(_SHARPNESS * (np.cos(turns) - 1))).sum(axis=0)
