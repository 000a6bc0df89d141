"""Draw feature maps: space, and for motion also time against each direction of space."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from stdetect.evaluation.plot import save_figure
from stdetect.explaining.maps import FeatureMap

_OUTLINE: dict[str, Any] = {"color": "#5fd4ff", "linewidth": 1.5}


def plot_maps(action: str, maps: Sequence[FeatureMap], path: Path) -> None:
    panels = [panel for feature_map in maps for panel in _panels(feature_map)]
    figure = Figure(figsize=(3 * len(panels) + 0.6, 3.7), dpi=120, layout="constrained")
    every = figure.subplots(1, len(panels), squeeze=False)[0]
    highest = max(weights.max() * weights.size for _, weights, *_ in panels)
    for axes, (feature_map, weights, x_label, y_label) in zip(every, panels, strict=True):
        image = axes.imshow(weights * weights.size, cmap="magma", extent=(0, 1, 1, 0), vmin=0, vmax=highest)
        title = f"{feature_map.title}, in {'time' if x_label == 'time' else 'space'}"
        axes.set(title=title, xlabel=x_label, ylabel=y_label, xticks=[], yticks=[])
        x0, y0, x1, y1 = feature_map.box
        if x_label != "time":
            axes.add_patch(Rectangle((x0, y0), x1 - x0, y1 - y0, fill=False, **_OUTLINE))
        elif feature_map.keyframe:
            axes.axvline(feature_map.keyframe, **_OUTLINE)
            axes.set_xticks([feature_map.keyframe], ["keyframe"])
    figure.colorbar(image, ax=every, shrink=0.7, label="weight, against an even spread")
    figure.suptitle(f"Where the model for {action} looks. The outline is the actor's box.")
    save_figure(figure, path)


def _panels(feature_map: FeatureMap) -> Iterator[tuple[FeatureMap, np.ndarray, str, str]]:
    weights = feature_map.weights
    yield feature_map, weights.sum(axis=0), "across", "down"
    if len(weights) > 1:
        yield feature_map, weights.sum(axis=2).T, "time", "down"
        yield feature_map, weights.sum(axis=1).T, "time", "across"
