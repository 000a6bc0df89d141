"""Where an action's name points in SigLIP's space."""

import re
from collections.abc import Sequence

import numpy as np
from tokenizers import Tokenizer

from stdetect import store
from stdetect.verifier.runtime import Sidecar, cached_graph, open_session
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

    def build(sidecar: Sidecar) -> bytes:
        from stdetect.verifier.graph import text_graph

        return text_graph(weights.file(TENSORS), sidecar)

    return open_session(cached_graph("text", build), once=True).run(None, {"input": tokens})[0]


def mean_embeddings(phrases: Sequence[str], weights: Weights, *plain: str) -> np.ndarray:
    """A row per phrase, the mean over its wordings, and then a row for each `plain` text."""
    texts = [wording.format(re.sub("[_-]", " ", phrase)) for phrase in phrases for wording in _WORDINGS]
    worded, rest = np.split(embed_texts([*texts, *plain], weights), [len(texts)])
    return np.vstack([worded.reshape(len(phrases), len(_WORDINGS), -1).mean(axis=1), rest])


def action_directions(actions: Sequence[str], weights: Weights) -> dict[str, np.ndarray]:
    """For heads: unit vectors from just any person towards one who does each action."""
    named, neutral = np.split(mean_embeddings(actions, weights, *_NEUTRAL), [len(actions)])
    return _away_from(neutral.mean(axis=0), actions, named)


def word_directions(phrases: Sequence[str], weights: Weights) -> dict[str, np.ndarray]:
    """For bodies: unit vectors from the mean of many everyday actions towards each phrase."""
    return _away_from(np.load(store.SHIPPED_EVERYDAY), phrases, mean_embeddings(phrases, weights))


def _away_from(origin: np.ndarray, names: Sequence[str], vectors: np.ndarray) -> dict[str, np.ndarray]:
    return {name: step / np.linalg.norm(step) for name, step in zip(names, vectors - origin, strict=True)}
