"""A whole-body action: linear scores of motion and look, for itself and for the actions learnt with it."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from math import prod
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from stdetect.bodies.motion import SIDED_SIZES, STEADY_SIZES, Motion
from stdetect.formats.archive import MODEL_VERSION, digest, write_archive
from stdetect.verifier.head import VECTOR_SHAPE
from stdetect.video.reader import RATE

SHORTEST_SPAN, LONGEST_SPAN = RATE // 2, 3 * RATE  # frames that are judged together
LOOK_SIZE = prod(VECTOR_SHAPE)
ENGINE = "linear"


@dataclass(frozen=True)
class Scorer:
    """A row per action, the model's own first. Each gives log-odds against background."""

    steady: np.ndarray
    sided: np.ndarray  # counts whichever way the person faces
    look: np.ndarray
    bias: np.ndarray

    def log_odds(self, motion: Motion, looks: np.ndarray | None) -> np.ndarray:
        """Of the first action, against background and the others."""
        scores = motion.steady @ self.steady.T + np.abs(motion.sided @ self.sided.T) + self.bias
        if looks is not None:
            scores += looks @ self.look.T
        return scores[:, 0] - np.logaddexp.reduce(scores[:, 1:], axis=1, initial=0)


@dataclass(frozen=True)
class BodyModel:
    action: str
    span: int  # frames
    alone: Scorer  # of motion only
    head: Scorer | None  # of motion and look; None if it was trained without the verifier
    trained_on: tuple[str, ...] = ()
    seed: int = 0
    box_kind: ClassVar[str] = "body"

    def save(self, path: Path) -> None:
        header = {name: getattr(self, name) for name in ("action", "box_kind", "span", "trained_on", "seed")}
        write_archive(path, "model", MODEL_VERSION, {**header, "engine": ENGINE}, self._arrays())

    @cached_property
    def fingerprint(self) -> str:
        return digest(self.action, self.span, *self._arrays().values())

    def _arrays(self) -> dict[str, np.ndarray]:
        scorers = {"alone": self.alone} | ({"verified": self.head} if self.head else {})
        return {f"{name}_{part}": array for name, scorer in scorers.items() for part, array in vars(scorer).items()}


def read_body_model(header: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> BodyModel:
    if type(header["span"]) is not int or not SHORTEST_SPAN <= header["span"] <= LONGEST_SPAN:
        raise ValueError("impossible duration")
    head = _scorer(arrays, "verified") if "verified_bias" in arrays else None
    trained_on = tuple(map(str, header["trained_on"]))
    return BodyModel(header["action"], header["span"], _scorer(arrays, "alone"), head, trained_on, header["seed"])


def _scorer(arrays: Mapping[str, np.ndarray], name: str) -> Scorer:
    parts = [arrays[f"{name}_{field.name}"] for field in fields(Scorer)]
    for part, width in zip(parts, ((sum(STEADY_SIZES),), (sum(SIDED_SIZES),), (LOOK_SIZE,), ()), strict=True):
        if (part.shape, part.dtype) != ((len(parts[-1]), *width), np.float32) or not np.abs(part).max() < 1e9:
            raise ValueError("impossible values in the classifier")
    return Scorer(*parts)
