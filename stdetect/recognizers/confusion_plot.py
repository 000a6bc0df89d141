"""The confusion plot."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from stdetect.formats.files import atomic_write

_MOST_NUMBERED = 40  # actions; with more, the cells are too small for their counts


def plot_confusion(actions: Sequence[str], counts: np.ndarray, title: str, path: Path) -> None:
    """Rows are true actions. A cell's shade is its share of the row."""
    from matplotlib.figure import Figure  # slow to import, and only needed here

    names = [action if len(action) <= 24 else f"{action[:23]}…" for action in actions]
    cell = min(0.36, 18 / len(names))
    side = cell * len(names) + 1.6 + 0.07 * max(map(len, names))
    figure = Figure(figsize=(max(side, 4), max(side, 4)), dpi=130, layout="constrained")
    axes = figure.subplots()
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    style: dict[str, Any] = {"parse_math": False, "fontsize": min(10, cell * 50)}
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor", **style)
    axes.set_yticks(range(len(names)), names, **style)
    axes.set(title=title, xlabel="Predicted", ylabel="True")
    for row, column in np.argwhere(counts) if len(names) <= _MOST_NUMBERED else ():
        colour = "white" if shares[row, column] > 0.55 else "black"
        axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour, fontsize=9)
    with atomic_write(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower())
