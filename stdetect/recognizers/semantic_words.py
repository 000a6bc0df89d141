"""A bag of semantic words (Liu, Yang and Shah): visual words are grouped where they occur in the same clips."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from stdetect.features.hof import hof
from stdetect.features.hog import CELL, ORIENTATIONS, TOP_LEVEL, hog
from stdetect.recognizers.base import Arrays, Recognizer, setting
from stdetect.recognizers.clips import spaced
from stdetect.recognizers.codebook import learn_codebook, nearest_codes
from stdetect.recognizers.motion import find_motion
from stdetect.recognizers.salient_points import Moment, salient_moments
from stdetect.recognizers.svm import linear_svm, margins, squared_distances
from stdetect.video.reader import RATE

_PER_FRAME = 24
_MOST_FEATURES = 800
_FLOW_BINS = 5
_BLOCKS = np.array([(x, y) for y in (0, 3) for x in (0, 3)])  # around a point, in cells
_FLOW_WEIGHT = 0.4  # against HOG
_PLACE_WEIGHTS = (5, 5, 1.5)  # of x, y and time
_DIFFUSION_AXES = 30
_DIFFUSION_WIDTH = 0.5


@dataclass(eq=False, repr=False, kw_only=True)
class SemanticWords(Recognizer):
    """A linear SVM on the clip's histogram of words. With `groups=0` they stay ungrouped: a plain bag of words."""

    takes = "pictures"
    words: int = setting(600, 2, 4000)
    groups: int = setting(150, 0, 4000)
    cost: float = setting(5.0, 1e-3, 1e4)
    mirror: bool = setting(True)

    def describe(self, clip: ArrayLike) -> np.ndarray:
        """HOG, HOF and place of the salient points."""
        views = find_motion(clip, mirror=self.mirror)
        rows = np.concatenate([_local_features(m) for view in views for m in salient_moments(view, _PER_FRAME)])
        return rows[spaced(len(rows), _MOST_FEATURES)].astype(np.float32)

    def _learn(self, descriptions: Sequence[np.ndarray], labels: np.ndarray) -> Arrays:
        codebook = learn_codebook(np.concatenate(descriptions), self.words)
        counts = np.array([_word_counts(rows, codebook) for rows in descriptions])
        groups = np.arange(len(codebook))
        if self.groups:
            places = diffusion_map(mutual_information(counts))
            groups = nearest_codes(places, learn_codebook(places, self.groups))
        histograms = np.array([_histogram(row, groups) for row in counts])
        return {"codebook": codebook, "groups": groups, "weights": linear_svm(histograms, labels, self.cost)}

    def _scores(self, description: np.ndarray) -> np.ndarray:
        counts = _word_counts(description, self.arrays_["codebook"])
        return margins(_histogram(counts, self.arrays_["groups"]), self.arrays_["weights"])


def _local_features(moment: Moment) -> np.ndarray:
    shape = hog(cv2.copyMakeBorder(moment.patches[1], 1, 1, 1, 1, cv2.BORDER_REPLICATE))[..., :ORIENTATIONS]
    flows = hof(moment.patches, (0, 1 / RATE, 2 / RATE))[1:, ..., :_FLOW_BINS]
    cells = np.dstack([shape, *(flows * _FLOW_WEIGHT)]).astype(np.float32) / TOP_LEVEL
    blocks = cv2.blur(cv2.copyMakeBorder(cells, 2, 2, 2, 2, cv2.BORDER_REPLICATE), (3, 3))
    columns, rows = np.moveaxis((moment.pixels[:, None] + CELL // 2) // CELL + _BLOCKS, 2, 0)
    return np.hstack([blocks[rows, columns].reshape(len(rows), -1), moment.places * _PLACE_WEIGHTS])


def _word_counts(rows: np.ndarray, codebook: np.ndarray) -> np.ndarray:
    return np.bincount(nearest_codes(rows, codebook), minlength=len(codebook)) / len(rows)


def _histogram(counts: np.ndarray, groups: np.ndarray) -> np.ndarray:
    if groups.max() >= len(counts):
        raise ValueError("there are more groups than words")
    return np.sqrt(np.bincount(groups, counts))


def mutual_information(counts: np.ndarray) -> np.ndarray:
    """From counts (clips, words), per word and clip: the logarithm of how much likelier than by chance it is, or 0."""
    by_chance = np.outer(counts.sum(axis=0), counts.sum(axis=1)) / counts.sum()
    return np.log(np.maximum(counts.T / np.maximum(by_chance, 1e-12), 1))


def diffusion_map(rows: np.ndarray) -> np.ndarray:
    """Places in which rows are near where a random walk among similar rows leads easily from one to the other."""
    rows = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
    affinity = np.exp(-squared_distances(rows, rows) / _DIFFUSION_WIDTH)
    roots = np.sqrt(affinity.sum(axis=1, keepdims=True))
    values, vectors = np.linalg.eigh(affinity / roots / roots.T)
    return (vectors / roots * values)[:, -_DIFFUSION_AXES - 1 :]
