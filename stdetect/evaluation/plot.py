"""The precision-recall plot."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from stdetect.evaluation.scoring import Curve
from stdetect.formats.files import atomic_write

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUFFIXES = (".png", ".svg", ".pdf")


def plot_curves(curves: Mapping[str, Mapping[str, Curve]], path: Path) -> None:
    """One panel per measure and one line per action, from curves by action and measure."""
    from matplotlib.figure import Figure  # slow to import, and only needed here

    measures = list(next(iter(curves.values())))
    figure = Figure(figsize=(4.6 * len(measures), 4.6), dpi=130, layout="constrained")
    for axes, measure in zip(figure.subplots(1, len(measures), squeeze=False)[0], measures, strict=True):
        for action, by_measure in curves.items():
            curve = by_measure[measure]
            # Steps through the right hits alone, so that the area under the line is the AP.
            right = np.flatnonzero(curve.right)
            recall, precision = np.append(0, curve.recall[right]), curve.precision[np.append(right[:1], right)]
            label = f"{action}: AP {curve.average_precision:.2f}, {curve.events} events"
            axes.step(recall[: len(precision)], precision, where="pre", linewidth=2, label=label)
        axes.set(title=f"By {measure}", xlabel="Recall", ylabel="Precision", xlim=(0, 1.02), ylim=(0, 1.03))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.15), frameon=False)
    save_figure(figure, path)


def save_figure(figure: Figure, path: Path) -> None:
    with atomic_write(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower())
