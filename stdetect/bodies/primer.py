"""The person primer: DETR, pretrained on COCO, at a small size. It boxes people of any shape."""

from functools import cached_property, lru_cache
from threading import Lock
from typing import Any, NamedTuple

import cv2
import numpy as np

from stdetect.boxes import area, iou
from stdetect.verifier.runtime import Sidecar, cached_graph, open_session
from stdetect.verifier.weights import PERSON_TENSORS, Weights
from stdetect.video.reader import Frame

_CELLS, _CELL = 80, 32  # the size of the picture that it sees
_MEAN, _SPREAD = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32) * 255
_WEAKEST = 0.15
_MOST_PEOPLE = 6


class People(NamedTuple):
    boxes: np.ndarray
    probabilities: np.ndarray


class PersonPrimer:
    """Gets the weights at once, so that their lack stops a job before it starts. Loading waits for the first frame."""

    def __init__(self, weights: Weights) -> None:
        def build(sidecar: Sidecar) -> bytes:
            from stdetect.bodies.graph import person_graph

            return person_graph(weights.file(PERSON_TENSORS), sidecar)

        self._graph, self._loading = cached_graph("people", build), Lock()

    @cached_property
    def _session(self) -> Any:
        return open_session(self._graph)

    def find(self, frame: Frame) -> People:
        size = np.array(frame.pixels.shape[::-1])
        columns, rows = np.clip(np.round(size * np.sqrt(_CELLS / size.prod())), 2, 24).astype(int).tolist()
        grey = cv2.resize(frame.pixels, (columns * _CELL, rows * _CELL), interpolation=cv2.INTER_AREA)
        rgb = cv2.cvtColor(np.dstack([grey, cv2.resize(frame.chroma, grey.shape[::-1])]), cv2.COLOR_YCrCb2RGB)
        centres, sizes, probabilities = np.split(self.run(rgb).astype(float), [2, 4], axis=1)
        boxes = np.clip(np.hstack([centres - sizes / 2, centres + sizes / 2]), 0, 1) * np.tile(size, 2)
        return _merged(boxes, probabilities[:, 0])

    def run(self, rgb: np.ndarray) -> np.ndarray:
        with self._loading:
            session = self._session
        pixels = np.ascontiguousarray(((rgb - _MEAN) / _SPREAD).transpose(2, 0, 1)[None])
        return session.run(None, {"input": pixels, "places": _places(len(rgb) // _CELL, rgb.shape[1] // _CELL)})[0][0]


@lru_cache(maxsize=8)
def _places(rows: int, columns: int) -> np.ndarray:
    """Sines and cosines of each cell's row and column, as DETR was trained with."""
    turns = np.mgrid[1 : rows + 1, 1 : columns + 1].reshape(2, -1).T / (rows, columns)
    angles = 2 * np.pi * turns[..., None] / 10_000 ** (np.arange(64) / 64)
    return np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(1, rows * columns, -1).astype(np.float32)


def _merged(boxes: np.ndarray, probabilities: np.ndarray) -> People:
    """Keep the best of overlapping boxes, each refined by those that agree with it."""
    free = np.flatnonzero((probabilities > _WEAKEST) & (area(boxes) > 1))
    free = free[np.argsort(-probabilities[free], kind="stable")]
    kept, refined = [], []
    while len(free):
        overlaps = iou(boxes[free[0]], boxes[free])
        kept.append(free[0])
        refined.append(np.average(boxes[free], axis=0, weights=(overlaps > 0.6) * probabilities[free] ** 3))
        free = free[overlaps < 0.5]
    found = People(np.reshape(refined, (-1, 4)), probabilities[kept])
    largest = np.argsort(-area(found.boxes) * found.probabilities**2, kind="stable")[:_MOST_PEOPLE]
    return People(found.boxes[largest], found.probabilities[largest])
