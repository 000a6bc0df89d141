"""Where an action's name points in SigLIP's space."""

from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

from stdetect.verifier.graph import text_graph
from stdetect.verifier.network import open_session
from stdetect.verifier.weights import TENSORS, TOKENIZER, Weights

_WORDINGS = ("{}", "a person {}", "a photo of a person {}")
_NEUTRAL = ("a person talking", "a photo of a person")
_LENGTH, _END = 64, 1  # SigLIP pads every text to one length, with its end mark


def embed_texts(texts: Sequence[str], weights: Weights) -> np.ndarray:
    tokenizer = Tokenizer.from_file(str(weights.file(TOKENIZER))).compile()
    tokens = np.full((len(texts), _LENGTH), _END, np.int64)
    for row, text in zip(tokens, texts, strict=True):
        numbers = tokenizer.encode(text).ids[: _LENGTH - 1]
        row[: len(numbers)] = numbers
    return open_session(text_graph(weights.file(TENSORS))).run(None, {"input": tokens})[0]


def action_direction(action: str, weights: Weights) -> np.ndarray:
    """A unit vector from just any person towards one who does the action."""
    words = action.replace("_", " ").replace("-", " ")
    vectors = embed_texts([*(wording.format(words) for wording in _WORDINGS), *_NEUTRAL], weights)
    direction = vectors[: len(_WORDINGS)].mean(axis=0) - vectors[len(_WORDINGS) :].mean(axis=0)
    return direction / np.linalg.norm(direction)
