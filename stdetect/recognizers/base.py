"""What all recognisers share: the scikit-learn interface, and settings that know their range."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from stdetect.errors import InputError

Arrays = dict[str, np.ndarray]


class ClipError(InputError, ValueError):
    """A clip that a method cannot use. Whoever knows the clip's name puts it before the message."""


def setting(default: Any, least: float = 0, most: float = 1) -> Any:
    return field(default=default, metadata={"range": (least, most)})


@dataclass(eq=False, repr=False, kw_only=True)
class Recognizer(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier whose X is a sequence of clips: arrays with time first, of any length.

    `describe` learns nothing, so its results can be shared among folds, and no more than one clip need be in memory.
    All that is learnt is in `arrays_`, so a model is saved without pickle.
    """

    takes: ClassVar[str]  # "silhouettes", "pictures", "skeletons" or "depth"

    def describe(self, clip: ArrayLike) -> np.ndarray:
        """Features of one clip. Only the length of the first axis varies from clip to clip."""
        raise NotImplementedError

    def _learn(self, descriptions: Sequence[np.ndarray], labels: np.ndarray) -> Arrays:
        """Labels are indices into `classes_`."""
        raise NotImplementedError

    def _scores(self, description: np.ndarray) -> np.ndarray:
        """One per class; the highest wins."""
        raise NotImplementedError

    def fit(self, X: Iterable[ArrayLike], y: ArrayLike) -> Self:
        self.check_settings()
        return self.fit_described([self.describe(clip) for clip in X], y)

    def predict(self, X: Iterable[ArrayLike]) -> np.ndarray:
        return self.predict_described(map(self.describe, X))

    def fit_described(self, descriptions: Sequence[np.ndarray], y: ArrayLike) -> Self:
        classes, labels = np.unique(y, return_inverse=True)
        if labels.shape != (len(descriptions),):
            raise InputError(f"there are {len(descriptions)} clips, but {labels.size} actions")
        if len(classes) < 2:
            raise InputError("learning needs clips of at least two actions")
        self.classes_, self.layout_ = classes, descriptions[0].shape[1:]
        for description in descriptions:
            check_layout(description, self.layout_)
        self.arrays_ = self._learn(descriptions, labels)
        return self

    def predict_described(self, descriptions: Iterable[np.ndarray]) -> np.ndarray:
        best = [self.scores_of(description).argmax() for description in descriptions]
        return self.classes_[best]

    def scores_of(self, description: np.ndarray) -> np.ndarray:
        check_is_fitted(self, "arrays_")
        check_layout(description, self.layout_)
        return self._scores(description)

    def check_settings(self) -> None:
        for declared in fields(self):
            value, (least, most) = getattr(self, declared.name), declared.metadata["range"]
            if isinstance(declared.default, bool):
                kinds, wanted = "b", "true or false"
            elif isinstance(declared.default, int):
                kinds, wanted = "iu", f"a whole number from {least} to {most}"
            else:
                kinds, wanted = "iuf", f"a number from {least} to {most}"
            if not np.isscalar(value) or np.asarray(value).dtype.kind not in kinds or not least <= value <= most:
                raise InputError(f"the setting {declared.name} is {value!r}, not {wanted}")


def check_layout(description: np.ndarray, layout: tuple[int, ...]) -> None:
    if (found := description.shape[1:]) != layout:
        raise ClipError(f"has frames of {spelled(found)} values, but the first training clip has {spelled(layout)}")


def spelled(shape: Iterable[int]) -> str:
    return " x ".join(map(str, shape))
