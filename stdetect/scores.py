"""The least probabilities at which a hit is called likely, and possible."""

LIKELY, POSSIBLE = 0.5, 0.1
