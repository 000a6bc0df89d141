"""Train a model for an action."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from stdetect import store
from stdetect.api import AnyPath, Paths, as_paths, optional_path
from stdetect.detection.model import load_primer
from stdetect.errors import InputError
from stdetect.formats.annotations import DEFAULT_PATH, LabelledVideo, action_name, read_annotations, read_photos
from stdetect.formats.files import check_writable, make_folder
from stdetect.parallel import single_threaded_libraries
from stdetect.training.action import train_action
from stdetect.training.extraction import photo_samples, video_samples
from stdetect.training.looks import embedded
from stdetect.training.own_primer import train_own_primer
from stdetect.training.samples import Samples, load_samples
from stdetect.verifier.network import Network
from stdetect.verifier.weights import Weights
from stdetect.video.timing import event_times

FEWEST_EVENTS = 3


@dataclass(frozen=True)
class TrainResult:
    action: str
    path: Path
    earlier: Path | None  # where the model that had this path is now
    own_events: int
    own_photos: int
    shipped_events: int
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

    `annotations` is an events file or its folder, by default annotations/ if that has one. The videos that it
    names are looked for in `videos`, else beside it. `stills` names lists of photos. Without `output`, the model
    becomes the one that `scan` uses for this action. `shipped=False` leaves the shipped samples out, and
    `own_primer` learns to find the boxes from your labels rather than using the shipped head primer. Without
    `verify` the verifier gets no head, so no weights are needed; `weights` is as for `scan`.

    Raises InputError for bad labels, unreadable videos, too few examples or missing weights.
    """
    action = action_name(action)
    if seed < 0:
        raise InputError(f"the seed must be 0 or more, not {seed}")
    if annotations is None and (videos is not None or (DEFAULT_PATH / "events.csv").exists()):
        annotations = DEFAULT_PATH
    labelled = [] if annotations is None else read_annotations(Path(annotations), optional_path(videos))
    photos = [photo for path in as_paths(stills) for photo in read_photos(path)]
    box_kind = _box_kind(action, labelled)
    if box_kind != "head":  # what is shipped, and what photos hold, is framed on heads
        shipped, own_primer, photos = False, True, []

    samples = load_samples(store.SHIPPED_SAMPLES) if shipped else Samples()
    if not (shipped_events := len(samples.examples(action))):
        samples = samples.unchecked()
    own_events = sum(event.action == action and not event.difficult for video in labelled for event in video.events)
    if shipped_events + own_events < FEWEST_EVENTS:
        raise InputError(
            f"{annotations or DEFAULT_PATH / 'events.csv'}: {action} has {own_events} labelled events, "
            f"difficult ones apart, and training needs at least {FEWEST_EVENTS}"
        )
    times = [event_times(video) for video in labelled]  # finds a missing video before any long work
    path = _destination(action, optional_path(output))

    network = Network(Weights(optional_path(weights), progress=progress)) if verify else None
    direction = None
    if network:
        from stdetect.verifier.text import action_direction

        direction = action_direction(action, network.weights)

    warnings: list[str] = []
    with single_threaded_libraries():
        if own_primer:
            primer = train_own_primer(labelled, times, photos, box_kind, seed=seed, progress=progress)
        else:
            primer = load_primer(store.SHIPPED_PRIMER)
        samples.extend([photo_samples(photos, primer, seed=seed, progress=progress)])
        samples.extend(
            [video_samples(labelled, times, primer, warnings.append, box_kind=box_kind, seed=seed, progress=progress)]
        )
        if (read := len(samples.examples(action))) < FEWEST_EVENTS:
            raise InputError(f"{annotations}: only {read} {action} events lie in video that can be read")
        if network:
            samples.looks = embedded(samples.looks, network, seed=seed, progress=progress)
        model = train_action(action, samples, primer, direction, box_kind=box_kind, seed=seed, progress=progress)
    earlier = store.keep_copy(path)
    model.save(path)
    own_photos = sum(photo.action == action for photo in photos)
    return TrainResult(action, path, earlier, read - shipped_events, own_photos, shipped_events, warnings)


def _box_kind(action: str, labelled: Sequence[LabelledVideo]) -> str:
    events = [event for video in labelled for event in video.events if event.action == action]
    for event in events:
        if event.box_kind != events[0].box_kind:
            raise InputError(f"{event.where}: has a {event.box_kind} box, unlike the {action} events before it")
    return events[0].box_kind if events else "head"


def _destination(action: str, output: Path | None) -> Path:
    if output is None:
        output = store.user_models() / f"{action}.npz"
        make_folder(output.parent)
    check_writable(output, ".npz")
    return output
