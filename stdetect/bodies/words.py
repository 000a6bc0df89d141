"""A model from words alone: how much more a person looks like them than like people doing other things."""

import re
from collections.abc import Container, Sequence

import numpy as np

from stdetect.bodies.model import LOOK_SIZE, BodyModel, Scorer
from stdetect.bodies.motion import SIDED_SIZES, STEADY_SIZES
from stdetect.errors import InputError
from stdetect.formats.annotations import action_name
from stdetect.verifier.weights import Weights
from stdetect.video.reader import RATE

# From the cosine with the words' direction to log-odds. Only roughly right, as words differ.
_SLOPE, _BIAS = 28, -5.0


def models_of_words(phrases: Sequence[str], taken: Container[str], weights: Weights) -> list[BodyModel]:
    """Each is named after its words, which must not be among the `taken` names."""
    named: dict[str, str] = {}
    for phrase in phrases:
        if not (words := re.sub(r"[!-/:-@\[-`{-~\u2010-\u205e\s]+", " ", phrase).strip()):
            raise InputError(f"{phrase!r} has no words to search by")
        if (name := action_name(words[:64])) in taken or name in named:
            raise InputError(f"{phrase!r} is searched for twice, as {name}; word one of them otherwise")
        named[name] = phrase
    if not named:
        return []
    from stdetect.verifier.text import word_directions  # slow to import

    directions = word_directions(list(named.values()), weights)
    rows = np.array([directions[phrase] for phrase in named.values()])
    return [_model(name, rows[row], np.delete(rows, row, axis=0)) for row, name in enumerate(named)]


def _model(action: str, direction: np.ndarray, others: np.ndarray) -> BodyModel:
    """The other phrases count only by their lead over this one, so the best fit keeps nearly its own score."""
    rows = np.vstack([direction, others - direction])
    look = np.pad(_SLOPE * rows, ((0, 0), (0, LOOK_SIZE - len(direction))))
    motion = (np.zeros((len(rows), sum(sizes))) for sizes in (STEADY_SIZES, SIDED_SIZES))
    scorer = Scorer(*(np.array(part, np.float32) for part in (*motion, look, [_BIAS, *[0] * len(others)])))
    return BodyModel(action, RATE, scorer, scorer)
