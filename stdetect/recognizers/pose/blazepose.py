"""Follow one person's joints: a detector finds the body, and after that each frame's joints frame the next."""

from pathlib import Path

import cv2
import numpy as np
from scipy.special import expit

from stdetect.errors import InputError
from stdetect.parallel import WORKERS
from stdetect.recognizers.pose.weights import networks

JOINTS = 33
_DETECTOR_SIDE, _FINDER_SIDE = 224, 256
_ANCHOR_GRIDS = ((28, 2), (14, 2), (7, 6))  # cells to a side, and anchors to a cell
_MARGIN = 1.25
_HEAT_REACH = 3  # cells of a heat map, either way


class _Network:
    def __init__(self, content: bytes) -> None:
        from ai_edge_litert.interpreter import Interpreter

        self._interpreter = Interpreter(model_content=content, num_threads=WORKERS)
        self._interpreter.allocate_tensors()
        self._input = self._interpreter.get_input_details()[0]["index"]
        self._outputs = {output["name"]: output["index"] for output in self._interpreter.get_output_details()}

    def run(self, pixels: np.ndarray, *outputs: str) -> list[np.ndarray]:
        self._interpreter.set_tensor(self._input, pixels[None].astype(np.float32))
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(self._outputs[name])[0] for name in outputs]


class PoseTracker:
    """Give it the frames of one video in order."""

    def __init__(self, wheel: Path | None = None) -> None:
        try:
            import ai_edge_litert  # noqa: F401
        except ImportError as error:
            raise InputError('pose needs an extra: run pip install ".[pose]" in the clone of stdetect') from error
        self._detector, self._finder = map(_Network, networks(wheel))
        self._anchors = np.concatenate(
            [np.repeat((np.indices((n, n))[::-1].reshape(2, -1).T + 0.5) / n, k, axis=0) for n, k in _ANCHOR_GRIDS]
        )
        self._body: np.ndarray | None = None  # the middle of the hips, and a point on the circle around the body

    def joints(self, picture: np.ndarray) -> np.ndarray:
        """From RGB, a row per joint of x, y and z in pixels and its visibility; NaN where nobody is found."""
        found = self._found(picture, self._body) if self._body is not None else None
        if found is None and (body := self._detected(picture)) is not None:
            found = self._found(picture, body)
        self._body = None if found is None else found[JOINTS : JOINTS + 2, :2]
        return np.full((JOINTS, 4), np.nan) if found is None else found[:JOINTS]

    def _detected(self, picture: np.ndarray) -> np.ndarray | None:
        height, width = picture.shape[:2]
        patch, to_picture = _cut(
            picture, np.array([width, height]) / 2, np.array([0, -max(width, height) / 2]), _DETECTOR_SIDE
        )
        offsets, scores = self._detector.run(patch / 127.5 - 1, "Identity", "Identity_1")
        if scores[best := scores.argmax(), 0] < 0:
            return None
        points = offsets[best, 4:8].reshape(2, 2) + self._anchors[best] * _DETECTOR_SIDE
        return points @ to_picture[:, :2].T + to_picture[:, 2]

    def _found(self, picture: np.ndarray, body: np.ndarray) -> np.ndarray | None:
        patch, to_picture = _cut(picture, body[0], _MARGIN * (body[1] - body[0]), _FINDER_SIDE)
        values, presence, heat = self._finder.run(patch / 255, "Identity", "Identity_1", "Identity_3")
        if presence[0] < 0.5:
            return None
        values = values.reshape(-1, 5)
        points = np.array([_refined(point, heat[..., joint]) for joint, point in enumerate(values[:, :2])])
        depths = values[:, 2] * np.hypot(*to_picture[0, :2])
        return np.column_stack([points @ to_picture[:, :2].T + to_picture[:, 2], depths, expit(values[:, 3])])


def _cut(picture: np.ndarray, centre: np.ndarray, up: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray]:
    """The square whose top edge has its middle at `centre + up`, and the affine map from it to the picture."""
    axes = np.array([[-up[1], -up[0]], [up[0], -up[1]]]) * 2 / side
    to_picture = np.column_stack([axes, centre - axes @ [side / 2, side / 2]])
    return cv2.warpAffine(picture, to_picture, (side, side), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP), to_picture


def _refined(point: np.ndarray, heat: np.ndarray) -> np.ndarray:
    """The centre of the joint's heat near the point, where the heat map is sure of it."""
    cell = _FINDER_SIDE / len(heat)
    column, row = (point // cell).astype(int)
    if not (0 <= row < len(heat) and 0 <= column < len(heat)):
        return point
    top, left = max(row - _HEAT_REACH, 0), max(column - _HEAT_REACH, 0)
    near = expit(heat[top : row + _HEAT_REACH + 1, left : column + _HEAT_REACH + 1])
    if near.max() < 0.5:
        return point
    return ((np.indices(near.shape)[::-1] * near).sum(axis=(1, 2)) / near.sum() + [left, top]) * cell
