"""An action as the boosted engine has learnt it, and its arrays in a model file."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from stdetect.boosting.cascade import Cascade
from stdetect.detection.primer import GRID, Primer
from stdetect.detection.windows import CUBOID_GRID, KEYFRAME_GRID, LONGEST_EXTENT
from stdetect.features.bank import Grid
from stdetect.formats.archive import MODEL_VERSION, digest, read_archive, write_archive
from stdetect.verifier.head import VECTOR_SHAPE, Head

_MOST_EXTENTS = 64


@dataclass(frozen=True)
class Model:
    """Both classifiers score in standard deviations of their training background."""

    action: str
    box_kind: str
    primer: Primer
    keyframe: Cascade
    cuboid: Cascade
    extents: np.ndarray  # rows of frames before the keyframe and from it on
    trained_on: tuple[str, ...]  # fingerprints of videos, so that scoring a model on them does not go unnoticed
    seed: int
    head: Head | None  # None if it was trained without the verifier

    def save(self, path: Path) -> None:
        header = {name: getattr(self, name) for name in ("action", "box_kind", "trained_on", "seed")}
        write_archive(path, "model", MODEL_VERSION, header, self._arrays())

    @cached_property
    def fingerprint(self) -> str:
        return digest(self.action, self.box_kind, *self._arrays().values())

    def _arrays(self) -> dict[str, Any]:
        head = {"verifier_weights": self.head.weights, "verifier_bias": np.float64(self.head.bias)} if self.head else {}
        classifiers = self.keyframe.arrays("keyframe_") | self.cuboid.arrays("cuboid_")
        return _primer_arrays(self.primer) | classifiers | {"extents": self.extents} | head


def read_boosted_model(header: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> Model:
    extents = arrays["extents"]
    shaped = extents.dtype == np.int64 and extents.shape[1:] == (2,) and 0 < len(extents) <= _MOST_EXTENTS
    if not (shaped and ((extents >= 1) & (extents <= LONGEST_EXTENT)).all()):
        raise ValueError("impossible durations")
    return Model(
        header["action"],
        header["box_kind"],
        _primer(arrays),
        _cascade(arrays, "keyframe", KEYFRAME_GRID),
        _cascade(arrays, "cuboid", CUBOID_GRID),
        extents,
        tuple(map(str, header["trained_on"])),
        header["seed"],
        _head(arrays) if "verifier_weights" in arrays else None,
    )


def save_primer(primer: Primer, path: Path) -> None:
    write_archive(path, "primer", MODEL_VERSION, {}, _primer_arrays(primer))


def load_primer(path: Path) -> Primer:
    with read_archive(path, "primer", MODEL_VERSION) as (_, arrays):
        return _primer(arrays)


def _primer_arrays(primer: Primer) -> dict[str, Any]:
    return {**primer.cascade.arrays("primer_"), "primer_aspect": np.float64(primer.aspect)}


def _primer(arrays: Mapping[str, np.ndarray]) -> Primer:
    if not 0.01 < (aspect := float(arrays["primer_aspect"])) < 100:
        raise ValueError("impossible box shape")
    return Primer(_cascade(arrays, "primer", GRID), aspect)


def _head(arrays: Mapping[str, np.ndarray]) -> Head:
    weights, bias = arrays["verifier_weights"], float(arrays["verifier_bias"])
    if (weights.shape, weights.dtype) != (VECTOR_SHAPE, np.float32) or not np.abs([*weights.flat, bias]).max() < 1e9:
        raise ValueError("impossible values in the verifier's head")
    return Head(weights, bias)


def _cascade(arrays: Mapping[str, np.ndarray], name: str, grid: Grid) -> Cascade:
    cascade = Cascade.from_arrays(arrays, f"{name}_")
    if not cascade.fits(grid):
        raise ValueError(f"impossible values in the {name} classifier")
    return cascade
