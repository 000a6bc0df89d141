"""Train models for one action or several."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from stdetect import store
from stdetect.api import AnyPath, Paths, as_paths, optional_path
from stdetect.errors import InputError
from stdetect.formats.annotations import (
    DEFAULT_PATH,
    LabelledVideo,
    action_name,
    action_names,
    read_annotations,
    read_photos,
)
from stdetect.formats.files import check_writable, make_folder
from stdetect.training.job import Job
from stdetect.verifier.weights import Weights


@dataclass(frozen=True)
class TrainResult:
    action: str
    path: Path
    earlier: Path | None  # where the model that had this path is now
    own_events: int
    own_photos: int
    shipped_events: int
    rejected: int  # hits that it learnt not to find
    warnings: list[str]


def train(
    action: str,
    *,
    annotations: AnyPath | None = None,
    videos: AnyPath | None = None,
    stills: Paths = (),
    output: AnyPath | None = None,
    shipped: bool = True,
    own_primer: bool = False,
    verify: bool = True,
    weights: AnyPath | None = None,
    seed: int = 0,
    progress: bool = False,
) -> TrainResult:
    """Learn `action` from labelled videos, photos, and the shipped samples.

    `annotations` is a file of events or of boxes, or its folder, by default annotations/ if that has one. The videos
    that it names are looked for in `videos`, else beside it. `stills` names lists of photos. Without `output`, the
    model becomes the one that `scan` uses for this action. `shipped=False` leaves the shipped samples out, and
    `own_primer` learns to find the boxes from your labels, not as human heads or bodies. Without `verify` the
    verifier gets no head; `weights` is as for `scan`.

    Raises InputError for bad labels, unreadable videos, too few examples or missing weights.
    """
    job = _job(annotations, videos, stills, weights, shipped, own_primer, verify, seed, progress)
    action = action_name(action)
    return _run(job, {action: optional_path(output) or store.user_models() / f"{action}.npz"}, output is None)[0]


def train_together(
    actions: Iterable[str] | None = None,
    *,
    annotations: AnyPath | None = None,
    videos: AnyPath | None = None,
    stills: Paths = (),
    folder: AnyPath | None = None,
    shipped: bool = True,
    own_primer: bool = False,
    verify: bool = True,
    weights: AnyPath | None = None,
    seed: int = 0,
    progress: bool = False,
) -> list[TrainResult]:
    """Like `train` for several actions, by default all that are annotated, with each video decoded once.

    The models are written to `folder`, by default the one that `scan` looks in.
    """
    job = _job(annotations, videos, stills, weights, shipped, own_primer, verify, seed, progress)
    names = _annotated(job.labelled) if actions is None else action_names(actions)
    if not names:
        raise InputError(f"{job.source}: has no event to learn from")
    return _run(job, {name: (optional_path(folder) or store.user_models()) / f"{name}.npz" for name in names}, True)


def _annotated(labelled: Sequence[LabelledVideo]) -> list[str]:
    return sorted({event.action for video in labelled for event in video.events if not event.difficult})


def _job(
    annotations: AnyPath | None,
    videos: AnyPath | None,
    stills: Paths,
    weights: AnyPath | None,
    shipped: bool,
    own_primer: bool,
    verify: bool,
    seed: int,
    progress: bool,
) -> Job:
    if seed < 0:
        raise InputError(f"the seed must be 0 or more, not {seed}")
    present = any((DEFAULT_PATH / name).exists() for name in ("events.csv", "boxes.csv"))
    if annotations is None and (videos is not None or present):
        annotations = DEFAULT_PATH
    labelled = [] if annotations is None else read_annotations(Path(annotations), optional_path(videos))
    photos = [photo for path in as_paths(stills) for photo in read_photos(path)]
    source, files = Path(annotations or DEFAULT_PATH / "events.csv"), Weights(optional_path(weights), progress=progress)
    return Job(source, labelled, photos, files, shipped, own_primer, verify, seed, progress)


def _run(job: Job, paths: dict[str, Path], make_folders: bool) -> list[TrainResult]:
    for path in paths.values():
        if make_folders:
            make_folder(path.parent)
        check_writable(path, ".npz")
    warnings: list[str] = []
    results = []
    for model, counts in job.run(list(paths), warnings.append):
        earlier = store.keep_copy(path := paths[model.action])
        model.save(path)
        results.append(TrainResult(model.action, path, earlier, *counts, warnings))
    return results
