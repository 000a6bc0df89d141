"""Scan videos for actions."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from stdetect import store
from stdetect.api import AnyPath, Paths, as_paths
from stdetect.detection.engine import scan_video
from stdetect.detection.model import Model, load_model
from stdetect.errors import InputError
from stdetect.formats.annotations import action_names
from stdetect.formats.files import check_writable
from stdetect.formats.hits import SUFFIXES, Hit, write_hits
from stdetect.parallel import single_threaded_libraries
from stdetect.progress import progress_bar
from stdetect.video.reader import Video


@dataclass(frozen=True)
class ScanResult:
    hits: list[Hit]  # best first
    models: dict[str, Path]  # the file used for each action
    duration_s: float  # of all the video that was read
    warnings: list[str]  # such as the parts of a damaged film that were skipped


def scan(
    videos: Paths,
    *,
    actions: str | Iterable[str] = (),
    models: Paths = (),
    top: int | None = None,
    output: AnyPath | None = None,
    priming: bool = True,
    progress: bool = False,
) -> ScanResult:
    """Find actions in one video or several.

    `actions` names actions that have a model and `models` names model files; with neither, every known action
    is looked for. `top` keeps that many hits per action over all the videos. `output` is a .csv or .json file
    to write. Without `priming` every place is searched, not only around heads, which is much slower.

    Raises InputError for a missing or unreadable video or model, before any scanning.
    """
    if top is not None and top < 1:
        raise InputError(f"top must be at least 1, not {top}")
    if output is not None:
        check_writable(Path(output), *SUFFIXES)
    chosen = choose_models(actions, models)
    paths = as_paths(videos)
    lengths = []
    for path in paths:
        with Video(path) as video:
            lengths.append(video.promised_s)

    hits: list[Hit] = []
    warnings: list[str] = []
    done_s = 0.0
    total_s = sum(filter(None, lengths)) if all(lengths) else None
    with single_threaded_libraries(), progress_bar("Scanning", total_s, "s of film", progress) as bar:

        def advance(time_s: float) -> None:
            bar.update(min(done_s + time_s, total_s or float("inf")) - bar.n)

        for path in paths:
            with Video(path) as video:
                hits += scan_video(video, list(chosen.values()), priming=priming, on_progress=advance)
                warnings += [f"{path}: {problem}" for problem in video.problems]
                done_s += video.read_s
        advance(total_s or done_s)

    hits = best_hits(hits, top)
    if output is not None:
        write_hits(hits, Path(output))
    return ScanResult(hits, {model.action: path for path, model in chosen.items()}, done_s, warnings)


def choose_models(actions: str | Iterable[str], files: Paths) -> dict[Path, Model]:
    """The named files, and the known model of each named action that they do not cover."""
    chosen = {path: load_model(path) for path in as_paths(files)}
    names = action_names(actions)
    for name in names if names or chosen else store.known_models():
        if all(model.action != name for model in chosen.values()):
            path = store.model_for(name)
            chosen[path] = load_model(path)
    first: dict[str, Path] = {}
    for path, model in chosen.items():
        if first.setdefault(model.action, path) != path:
            raise InputError(f"{path}: is a second model for {model.action}, after {first[model.action]}")
    return chosen


def best_hits(hits: Iterable[Hit], top: int | None) -> list[Hit]:
    """Best first, and at most `top` of each action."""
    seen: Counter[str] = Counter()
    kept = []
    for hit in sorted(hits, key=Hit.rank):
        seen[hit.action] += 1
        if top is None or seen[hit.action] <= top:
            kept.append(hit)
    return kept
