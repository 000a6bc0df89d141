"""The recognisers by name, and their model files."""

import math
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

import numpy as np
from sklearn.utils.validation import check_is_fitted

from stdetect.errors import InputError
from stdetect.formats.archive import read_archive, write_archive
from stdetect.recognizers.base import Recognizer
from stdetect.recognizers.csi import CSI
from stdetect.recognizers.depth_gaussian import DepthGaussian
from stdetect.recognizers.mhi_hog import MHIHOG
from stdetect.recognizers.salient_chamfer import SalientChamfer
from stdetect.recognizers.semantic_words import SemanticWords
from stdetect.recognizers.skeleton import SkeletonDNN, SkeletonSVM
from stdetect.recognizers.star import Star
from stdetect.recognizers.star_hmm import StarHMM
from stdetect.recognizers.tmhi import TMHI

METHODS: dict[str, type[Recognizer]] = {
    "csi": CSI,
    "mhi-hog": MHIHOG,
    "tmhi": TMHI,
    "star": Star,
    "star-hmm": StarHMM,
    "salient-chamfer": SalientChamfer,
    "semantic-words": SemanticWords,
    "skeleton-svm": SkeletonSVM,
    "skeleton-dnn": SkeletonDNN,
    "depth-gaussian": DepthGaussian,
}
# A change to what any `describe` computes, or to the meaning of an array, is a new version.
_KIND, _VERSION = "recogniser", 1
_MOST_FEATURES = 10**6


def make_recognizer(method: str, settings: Mapping[str, object] | None = None) -> Recognizer:
    if method not in METHODS:
        raise InputError(f"there is no method {method!r}; choose from {', '.join(METHODS)}")
    recognizer = METHODS[method]()
    known = recognizer.get_params()
    for name in settings or {}:
        if name not in known:
            raise InputError(f"{method} has no setting {name!r}; it has {', '.join(known)}")
    recognizer.set_params(**settings or {}).check_settings()
    return recognizer


def method_name(recognizer: Recognizer) -> str:
    for name, kind in METHODS.items():
        if type(recognizer) is kind:
            return name
    raise InputError(f"{type(recognizer).__name__} is none of the methods {', '.join(METHODS)}")


def save_recognizer(recognizer: Recognizer, path: str | PathLike[str]) -> None:
    check_is_fitted(recognizer, "arrays_")
    header = {
        "method": method_name(recognizer),
        "settings": {name: np.asarray(value).item() for name, value in recognizer.get_params().items()},
        "actions": recognizer.classes_.tolist(),
        "layout": recognizer.layout_,
    }
    write_archive(Path(path), _KIND, _VERSION, header, recognizer.arrays_)


def load_recognizer(path: str | PathLike[str]) -> Recognizer:
    with read_archive(Path(path), _KIND, _VERSION) as (header, arrays):
        try:
            recognizer = make_recognizer(header["method"], header["settings"])
            recognizer.classes_, recognizer.layout_ = np.array(header["actions"]), tuple(header["layout"])
            recognizer.arrays_ = {name: arrays[name] for name in arrays if name != "header"}
            _try_out(recognizer)
        except (InputError, IndexError, ArithmeticError) as error:
            raise ValueError(error) from error
        return recognizer


def _try_out(recognizer: Recognizer) -> None:
    """Scoring a made-up clip meets every array, so any that is missing or of the wrong shape fails here."""
    if not all(array.dtype.kind in "iuf" and np.isfinite(array).all() for array in recognizer.arrays_.values()):
        raise ValueError("an array has values that are not finite numbers")
    if math.prod(recognizer.layout_) > _MOST_FEATURES or recognizer.classes_.dtype.kind not in "Ubiuf":
        raise ValueError("its header is not that of any method")
    with np.errstate(all="ignore"):
        scores = recognizer.scores_of(np.random.default_rng(0).random((2, *recognizer.layout_), np.float32))
    if scores.ndim != 1 or scores.shape != recognizer.classes_.shape or not np.isfinite(scores).all():
        raise ValueError("it does not give one score for each action")
