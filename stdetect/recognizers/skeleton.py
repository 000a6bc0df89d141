"""Actions from joints. Every joint is treated alike, so their order and number are free, if the same in all clips."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.neural_network import MLPClassifier
from sklearn.utils.extmath import randomized_svd

from stdetect.recognizers.base import Arrays, Recognizer, setting
from stdetect.recognizers.joints import joint_features, normalised_joints, varied
from stdetect.recognizers.svm import linear_svm, margins

_JOINT_WAVES, _BODY_WAVES = 192, 1000
_BODY_SHARE = 0.3  # of the kernel
_LAYERS = (256, 128)
_AXES = 220
_VARIED_TAKES = 5


@dataclass(eq=False, repr=False, kw_only=True)
class _SkeletonRecognizer(Recognizer):
    """Each joint's features, and the whole body's, pass through random sines and cosines and are averaged over time.

    A product of two such averages is the mean Gaussian kernel between the windows of two clips (Rahimi and Recht).
    """

    takes = "skeletons"
    window: int = setting(5, 1, 31)
    coordinates: int = setting(3, 2, 3)

    def describe(self, clip: ArrayLike) -> np.ndarray:
        return normalised_joints(clip, self.coordinates)

    def _encoding(self, descriptions: Sequence[np.ndarray]) -> tuple[Arrays, np.ndarray]:
        """The arrays that `_encoded` needs, and the training clips so encoded."""
        _, joints, features = joint_features(descriptions[0], self.window)[0].shape
        random = np.random.default_rng(0)
        waves = {
            "joint_waves": random.standard_normal((features, _JOINT_WAVES), np.float32),
            "body_waves": random.standard_normal((joints * features, _BODY_WAVES), np.float32) / (0.8 * joints) ** 0.5,
        }
        rows = np.array([self._pooled(clip, waves) for clip in descriptions])
        mean = np.nansum(rows, axis=0) / np.maximum(np.isfinite(rows).sum(axis=0, dtype=np.float32), 1)
        return {**waves, "mean": mean}, np.nan_to_num(rows - mean)

    def _encoded(self, joints: np.ndarray, arrays: Arrays) -> np.ndarray:
        """A joint that the clip never shows counts as an average one."""
        return np.nan_to_num(self._pooled(joints, arrays) - arrays["mean"])

    def _pooled(self, joints: np.ndarray, waves: Arrays) -> np.ndarray:
        features, weights = joint_features(joints, self.window)
        by_joint = (features @ waves["joint_waves"]).reshape(len(features), -1)
        by_body = np.nan_to_num(features).reshape(len(features), -1) @ waves["body_waves"]
        shares = ((by_joint, 1 - _BODY_SHARE), (by_body, _BODY_SHARE))
        return np.concatenate(
            [
                weights @ wave(phases) * (share / phases.shape[1]) ** 0.5
                for phases, share in shares
                for wave in (np.cos, np.sin)
            ]
        )


@dataclass(eq=False, repr=False, kw_only=True)
class SkeletonSVM(_SkeletonRecognizer):
    cost: float = setting(10.0, 1e-3, 1e4)

    def _learn(self, descriptions: Sequence[np.ndarray], labels: np.ndarray) -> Arrays:
        arrays, rows = self._encoding(descriptions)
        return {**arrays, "weights": linear_svm(rows, labels, self.cost)}

    def _scores(self, description: np.ndarray) -> np.ndarray:
        return margins(self._encoded(description, self.arrays_), self.arrays_["weights"])


@dataclass(eq=False, repr=False, kw_only=True)
class SkeletonDNN(_SkeletonRecognizer):
    """A few networks of two hidden layers vote, each trained with noise on the clips and on varied takes of them."""

    networks: int = setting(4, 1, 64)
    epochs: int = setting(30, 1, 1000)
    seed: int = setting(0, 0, 2**32 - 1)

    def _learn(self, descriptions: Sequence[np.ndarray], labels: np.ndarray) -> Arrays:
        arrays, rows = self._encoding(descriptions)
        random = np.random.default_rng(self.seed)
        # Half-whitened principal axes: without them the network heeds the actor's build more than the action.
        _, sizes, axes = randomized_svd(rows, min(_AXES, *rows.shape), random_state=self.seed)
        projection = axes.T / np.sqrt(np.maximum(sizes, 0.01 * sizes[0] + 1e-6))
        takes = [rows @ projection]
        for _ in range(_VARIED_TAKES):
            takes.append(np.array([self._encoded(varied(clip, random), arrays) for clip in descriptions]) @ projection)
        rows = np.concatenate(takes)
        spread = rows.std() + 1e-6
        networks = [
            self._trained_layers(rows / spread, np.tile(labels, len(takes)), random) for _ in range(self.networks)
        ]
        named = {f"layer{index}": np.array(layers) for index, layers in enumerate(zip(*networks, strict=True))}
        return {**arrays, **named, "projection": projection / spread}

    def _trained_layers(self, rows: np.ndarray, labels: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
        network = MLPClassifier(
            _LAYERS, "tanh", alpha=0.01, batch_size=min(64, len(rows)), random_state=random.integers(2**32)
        )
        layers: list[np.ndarray] = []
        for epoch in range(self.epochs):
            noisy = rows + random.standard_normal(rows.shape, np.float32)
            network.partial_fit(noisy, labels, classes=np.arange(len(self.classes_)))
            # The mean of the later epochs' weights is steadier than the last.
            latest = [np.vstack(layer) for layer in zip(network.coefs_, network.intercepts_, strict=True)]
            share = 1 / max(epoch + 1 - self.epochs // 2, 1)
            layers = [old + share * (new - old) for old, new in zip(layers or latest, latest, strict=True)]
        if len(self.classes_) == 2:  # for which scikit-learn has one output
            layers[-1] = layers[-1] * np.array([0, 1], np.float32)
        return layers

    def _scores(self, description: np.ndarray) -> np.ndarray:
        inputs = self._encoded(description, self.arrays_) @ self.arrays_["projection"]
        votes = []
        for *hidden, last in zip(*(self.arrays_[f"layer{index}"] for index in range(len(_LAYERS) + 1)), strict=True):
            values = inputs
            for layer in hidden:
                values = np.tanh(margins(values, layer))
            votes.append(softmax(margins(values, last)))
        return np.mean(votes, axis=0)
