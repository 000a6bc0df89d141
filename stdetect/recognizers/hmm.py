"""Hidden Markov models of symbol sequences, with a ring of states, as suits repeated motion."""

from collections.abc import Sequence

import numpy as np

from stdetect.features.lanes import kernel

_ROUNDS = 12


def train_hmm(sequences: Sequence[np.ndarray], states: int, blur: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Transitions (states, states) and emissions (symbols, states), by Baum-Welch. Any state may come first.

    `blur` (symbols, symbols) spreads each count over similar symbols, as a few clips show too few of them.
    """
    stay = np.eye(states)
    transitions = 0.5 * stay + 0.4 * np.roll(stay, 1, axis=1) + 0.1 / states
    emissions = np.random.default_rng(0).dirichlet(np.ones(len(blur)), states).T
    for _ in range(_ROUNDS):
        moves, seen = np.full_like(transitions, 0.05), np.zeros_like(emissions)
        for symbols in sequences:
            occupancy, moved = _expectations(transitions, emissions[symbols])
            np.add.at(seen, symbols, occupancy)
            moves += moved
        seen = blur @ seen + 0.1 / len(blur)
        transitions, emissions = moves / moves.sum(axis=1, keepdims=True), seen / seen.sum(axis=0)
    return transitions, emissions


def log_likelihood(symbols: np.ndarray, transitions: np.ndarray, emissions: np.ndarray) -> float:
    if emissions.ndim != 2 or transitions.shape != (emissions.shape[1],) * 2:  # the kernels check no bounds
        raise ValueError("transitions and emissions have different states")
    return float(np.log(_forward(transitions.astype(float), emissions[symbols].astype(float))[1]).sum())


@kernel
def _forward(transitions: np.ndarray, chances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The state's distribution given the symbols so far, and each symbol's probability given those before."""
    frames, states = chances.shape
    beliefs, evidence = np.zeros((frames, states)), np.zeros(frames)
    for frame in range(frames):
        for state in range(states):
            prior = 0.0
            for before in range(states):
                prior += beliefs[frame - 1, before] * transitions[before, state] if frame else 1 / states**2
            beliefs[frame, state] = prior * chances[frame, state]
            evidence[frame] += beliefs[frame, state]
        for state in range(states):
            beliefs[frame, state] /= evidence[frame]
    return beliefs, evidence


@kernel
def _expectations(transitions: np.ndarray, chances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The state's distribution in each frame given all symbols, and how often each transition is taken."""
    frames, states = chances.shape
    beliefs, evidence = _forward(transitions, chances)
    future, moves = np.zeros((frames, states)), np.zeros((states, states))
    future[-1] = 1
    for frame in range(frames - 1, 0, -1):
        for before in range(states):
            for state in range(states):
                onwards = transitions[before, state] * chances[frame, state] * future[frame, state] / evidence[frame]
                future[frame - 1, before] += onwards
                moves[before, state] += beliefs[frame - 1, before] * onwards
    return beliefs * future, moves
