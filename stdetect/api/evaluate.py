"""Score hits against annotations."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import Any

from stdetect import store
from stdetect.api import AnyPath, Paths, as_paths, optional_path
from stdetect.errors import InputError
from stdetect.evaluation.plot import SUFFIXES, plot_curves
from stdetect.evaluation.scoring import Curve, Truth, by_cuboid, by_moment
from stdetect.evaluation.tubes import VIDEO_IOUS, by_frame, by_tube
from stdetect.formats.annotations import DEFAULT_PATH, LabelledVideo, action_names, read_annotations
from stdetect.formats.files import check_writable
from stdetect.formats.hits import FrameTimes, Hit, read_hits


@dataclass(frozen=True)
class Evaluation:
    curves: dict[str, dict[str, Curve]]  # by action, then by measure
    models: dict[str, Path]  # empty unless the videos were scanned here
    warnings: list[str]

    def mean_average_precision(self, measure: str) -> float:
        return fmean(by_measure[measure].average_precision for by_measure in self.curves.values())


def evaluate(
    hits: AnyPath | Iterable[Hit] | None = None,
    *,
    annotations: AnyPath = DEFAULT_PATH,
    videos: AnyPath | None = None,
    actions: str | Iterable[str] = (),
    models: Paths = (),
    plot: AnyPath | None = None,
    report: AnyPath | None = None,
    priming: bool = True,
    verify: bool = True,
    weights: AnyPath | None = None,
    cache: bool = True,
    progress: bool = False,
) -> Evaluation:
    """Measure precision, recall and AP for `actions`, by default all that are annotated.

    `hits` is a file or a list of hits. Without it the annotated videos are scanned, with `models`, `priming`,
    `verify`, `weights` and `cache` as for `scan`. `annotations` and `videos` are as for `train`. `plot` is a .png,
    .svg or .pdf file to write, and `report` an .html page that shows right hits, false alarms and misses.
    """
    if plot is not None:
        check_writable(Path(plot), *SUFFIXES)
    if report is not None:
        check_writable(Path(report), ".html")
    labelled = read_annotations(Path(annotations), optional_path(videos))
    truths = [truth for video in labelled for truth in video_truths(video, cache)]
    annotated = sorted({truth.action for truth in truths if not truth.difficult})
    asked, files = action_names(actions), as_paths(models)
    if not annotated or not set(asked) <= set(annotated):
        missing = " or ".join(name for name in asked if name not in annotated) or "any action"
        raise InputError(f"{annotations}: has no event of {missing} to find")

    warnings: list[str] = []
    used: dict[str, Path] = {}
    if hits is None:
        if not asked and not files:
            asked = [name for name in annotated if name in store.known_models()] or annotated
            warnings += [f"{name} is annotated but has no model" for name in annotated if name not in asked]
        how = {"priming": priming, "verify": verify, "weights": weights, "cache": cache, "progress": progress}
        found, used = _scan(labelled, asked, files, how, warnings)
        if not (asked := [name for name in annotated if name in used]):
            raise InputError(f"{annotations}: has no event of {' or '.join(used)} to find")
    elif files:
        raise InputError("give either hits to score or models to scan with, not both")
    else:
        found = read_hits(Path(hits)) if isinstance(hits, str | PathLike) else list(hits)
    found = _on_labelled_videos(found, labelled, warnings)
    if unknown := sorted({hit.action for hit in found} - {truth.action for truth in truths}):
        warnings.append(f"hits of actions that are not annotated were left out: {', '.join(unknown)}")
    if unchecked := sum(not video.complete for video in labelled):
        warnings.append(
            f"{unchecked} of the videos are not marked complete in videos.csv; false alarms there may be true"
        )

    measures: dict[str, Callable[[Sequence[Hit], Sequence[Truth]], Curve]] = {"moment": by_moment}
    if all(hit.box for hit in found):
        measures["cuboid"] = by_cuboid
        if all(truth.boxes for truth in truths if truth.action in (asked or annotated)):
            times = _frame_times(labelled, cache)
            measures["frame"] = partial(by_frame, frame_times=times)
            measures |= {f"video@{least}": partial(by_tube, frame_times=times, least=least) for least in VIDEO_IOUS}
    curves = {}
    for action in asked or annotated:
        its_hits, its_truths = [h for h in found if h.action == action], [t for t in truths if t.action == action]
        curves[action] = {name: measure(its_hits, its_truths) for name, measure in measures.items()}
    if plot is not None:
        plot_curves(curves, Path(plot))
    if report is not None:
        from stdetect.review.report import write_evaluation_report

        films = [video.path for video in labelled]
        write_evaluation_report(Path(report), curves, truths, films, cache=cache, progress=progress)
    return Evaluation(curves, used, warnings)


def video_truths(video: LabelledVideo, cache: bool = True) -> list[Truth]:
    """With a frame rate in videos.csv the video itself is not needed."""
    if fps := video.fps:
        times = [(e.first_frame / fps, e.keyframe / fps, (e.last_frame + 1) / fps) for e in video.events]
    else:
        from stdetect.index.timing import event_times

        times = event_times(video, cache)
    pairs = zip(video.events, times, strict=True)
    return [Truth(str(video.path), e.action, *its, e.box, e.difficult, e.boxes) for e, its in pairs]


def _frame_times(labelled: Sequence[LabelledVideo], cache: bool) -> FrameTimes:
    from stdetect.index.timing import frame_times

    return {str(video.path): frame_times(video.path, cache) for video in labelled}


def _scan(
    labelled: Sequence[LabelledVideo],
    actions: list[str],
    files: list[Path],
    how: dict[str, Any],
    warnings: list[str],
) -> tuple[list[Hit], dict[str, Path]]:
    # Imported here, as scoring a file of hits should not wait for numba.
    from stdetect.api.scan import choose_models, scan
    from stdetect.video.reader import fingerprint

    chosen = choose_models(actions, files)
    result = scan([video.path for video in labelled], models=chosen, **how)
    if result.failures:  # its events would count as misses
        raise InputError(result.failures[0])
    warnings += result.warnings
    prints = [fingerprint(video.path) for video in labelled]
    for path, model in chosen.items():
        if seen := sum(mark in model.trained_on for mark in prints):
            warnings.append(f"{path} was trained on {seen} of these {len(prints)} videos, so its figures flatter it")
    return result.hits, result.models


def _on_labelled_videos(hits: list[Hit], labelled: Sequence[LabelledVideo], warnings: list[str]) -> list[Hit]:
    """Rename each hit's video to the labelled one with its file name, telling namesakes apart by their folders."""
    by_name = defaultdict(list)
    for video in labelled:
        by_name[video.path.name].append(video.path)
    names = {}
    for name in {hit.video for hit in hits}:
        if options := by_name.get(Path(name).name):
            shared = [_shared_ending(Path(name).absolute(), option.absolute()) for option in options]
            if shared.count(max(shared)) > 1:
                raise InputError(f"{name}: could be any of {len(options)} annotated videos; give its folder too")
            names[name] = str(options[shared.index(max(shared))])
    if strays := sorted({hit.video for hit in hits} - set(names)):
        if not names:
            raise InputError(f"none of the hits is in an annotated video; the first is in {strays[0]}")
        warnings.append(f"hits in {len(strays)} videos without annotations were left out, such as {strays[0]}")
    return [replace(hit, video=names[hit.video]) for hit in hits if hit.video in names]


def _shared_ending(a: Path, b: Path) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(a.parts[::-1], b.parts[::-1], strict=False)))
