"""Find human actions in films: when, where in the frame, and for how long."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stdetect.api.classify import Classification, classify
    from stdetect.api.clips import ClipsResult, clips
    from stdetect.api.convert import ConvertResult, convert
    from stdetect.api.evaluate import Evaluation, evaluate
    from stdetect.api.explain import explain
    from stdetect.api.mine import MineResult, mine
    from stdetect.api.pose import Poses, pose
    from stdetect.api.review import LabellingPage, annotate, review_hits
    from stdetect.api.scan import ScanResult, scan
    from stdetect.api.summary import Tally, summary
    from stdetect.api.train import TrainResult, train, train_together
    from stdetect.errors import InputError
    from stdetect.formats.hits import Hit

__all__ = [
    "Classification",
    "ClipsResult",
    "ConvertResult",
    "Evaluation",
    "Hit",
    "InputError",
    "LabellingPage",
    "MineResult",
    "Poses",
    "ScanResult",
    "Tally",
    "TrainResult",
    "annotate",
    "classify",
    "clips",
    "convert",
    "evaluate",
    "explain",
    "mine",
    "pose",
    "review_hits",
    "scan",
    "summary",
    "train",
    "train_together",
]

# Imported on first use, so that `stdetect --help` does not wait for numba.
_HOMES = {
    "api.classify": ("Classification", "classify"),
    "api.pose": ("Poses", "pose"),
    "api.clips": ("ClipsResult", "clips"),
    "api.convert": ("ConvertResult", "convert"),
    "api.evaluate": ("Evaluation", "evaluate"),
    "api.review": ("LabellingPage", "annotate", "review_hits"),
    "api.mine": ("MineResult", "mine"),
    "api.explain": ("explain",),
    "api.scan": ("ScanResult", "scan"),
    "api.summary": ("Tally", "summary"),
    "api.train": ("TrainResult", "train", "train_together"),
    "errors": ("InputError",),
    "formats.hits": ("Hit",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"stdetect.{module}"), name)
    raise AttributeError(f"module 'stdetect' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
