"""The part of the verifier that is trained for an action."""

from dataclasses import dataclass

import numpy as np

VECTOR_SHAPE = (2, 768)  # the whole crop, and the mouth
_TEXT_LEAD = 60  # over the root of the number of examples: how much more freely the name's direction is weighted
_FREEDOM = 3  # the inverse of the L2 penalty, for features of unit total variance


@dataclass(frozen=True)
class Head:
    """Scores a crop's vector in log-odds, were action and background equally common."""

    weights: np.ndarray
    bias: float

    def score(self, vector: np.ndarray) -> float:
        return float(np.vdot(self.weights, vector.astype(np.float32))) + self.bias


def fit_head(vectors: np.ndarray, shows_action: np.ndarray, direction: np.ndarray) -> Head:
    """Logistic regression that leans on the `direction` of the action's name while examples are few."""
    from sklearn.linear_model import LogisticRegression

    vectors = vectors.astype(np.float32)
    mean = vectors.mean(axis=0)
    spreads = np.sqrt(vectors.var(axis=0).sum(axis=1, keepdims=True) * len(mean)) + 1e-6
    standard = (vectors - mean) / spreads
    lead = direction * _TEXT_LEAD * np.sqrt(len(mean) / np.count_nonzero(shows_action))
    features = np.column_stack([standard.reshape(len(vectors), -1), standard[:, 0] @ lead])
    fitted = LogisticRegression(alpha=1 / _FREEDOM, class_weight="balanced", max_iter=1000).fit(features, shows_action)
    weights = fitted.coef_[0, :-1].reshape(mean.shape).astype(np.float32)
    weights[0] += fitted.coef_[0, -1] * lead
    weights /= spreads
    return Head(weights, float(fitted.intercept_[0] - np.vdot(weights, mean)))
