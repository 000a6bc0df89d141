"""Show what a model has learnt to look at."""

from pathlib import Path

from stdetect import store
from stdetect.api import AnyPath
from stdetect.evaluation.plot import SUFFIXES
from stdetect.explaining.maps import FeatureMap, feature_maps
from stdetect.explaining.plot import plot_maps
from stdetect.formats.annotations import action_name, is_action_name
from stdetect.formats.files import check_writable
from stdetect.models import load_model


def explain(model: AnyPath, *, output: AnyPath | None = None) -> list[FeatureMap]:
    """Maps of the features of a model file, or of an action's known model. `output` is a .png, .svg or .pdf file."""
    if output is not None:
        check_writable(Path(output), *SUFFIXES)
    loaded = load_model(store.model_for(action_name(str(model))) if is_action_name(str(model)) else Path(model))
    maps = feature_maps(loaded)
    if output is not None:
        plot_maps(loaded.action, maps, Path(output))
    return maps
