"""Reports: one HTML file with everything in it."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from stdetect.evaluation.scoring import Curve, Truth
from stdetect.formats.files import atomic_write
from stdetect.formats.hits import Hit
from stdetect.formats.labels import film_path
from stdetect.parallel import ordered_map
from stdetect.progress import progress_bar
from stdetect.review.films import Films
from stdetect.review.html import hit_data, jpeg, render
from stdetect.scores import LIKELY, POSSIBLE
from stdetect.video.seeking import SeekableFilm

_PREVIEWS = 24  # of each action in a scan
_PREVIEWS_OF_A_KIND = 12  # of each action's right hits, false alarms and misses
_PREVIEW_PIXELS = 384 * 216
_PREVIEW_RATE = 8
_MOST_BEFORE_S, _MOST_AFTER_S, _SHORTEST_S = 1.0, 1.5, 1.0

Item = dict[str, Any]  # what `hit_data` gives, and what a report adds to that


def write_scan_report(
    path: Path, hits: Iterable[Hit], videos: Iterable[Path], actions: Iterable[str], *, cache: bool, progress: bool
) -> None:
    """`videos` and `actions` are those that were scanned, with hits or without."""
    report = _Report(videos, cache)
    sections: dict[str, list[Item]] = {action: [] for action in actions}
    for hit in sorted(hits, key=Hit.rank):
        sections.setdefault(hit.action, []).append(report.item(hit))
    shown = [item for items in sections.values() for item in items[:_PREVIEWS]]
    report.write(path, [{"action": action, "hits": items} for action, items in sections.items()], shown, progress)


def write_evaluation_report(
    path: Path,
    curves: Mapping[str, Mapping[str, Curve]],
    truths: Sequence[Truth],
    videos: Iterable[Path],
    *,
    cache: bool,
    progress: bool,
) -> None:
    """Hits are right or false by moment. An event bears the score of the hit that found it, or None."""
    report = _Report(videos, cache)
    sections = []
    shown: list[Item] = []
    for action, by_measure in curves.items():
        judged = by_measure["moment"].judged
        hits = [report.item(hit) | {"right": truth is not None} for hit, truth in judged]
        scores = {id(truth): hit.score for hit, truth in judged}
        clear = [truth for truth in truths if truth.action == action and not truth.difficult]
        events = [report.item(_as_hit(truth)) | {"score": scores.get(id(truth))} for truth in clear]
        events.sort(key=lambda event: -np.inf if event["score"] is None else event["score"])  # first to be missed
        for kind in ([hit for hit in hits if hit["right"]], [hit for hit in hits if not hit["right"]], events):
            shown += kind[:_PREVIEWS_OF_A_KIND]
        lines = [_line(measure, curve) for measure, curve in by_measure.items()]
        sections.append({"action": action, "hits": hits, "events": events, "curves": lines})
    report.write(path, sections, shown, progress)


def _as_hit(truth: Truth) -> Hit:
    return Hit(truth.video, truth.action, 0, truth.start_s, truth.keyframe_s, truth.end_s, truth.box)


def _line(measure: str, curve: Curve) -> dict[str, object]:
    right = np.array([*curve.right, True])
    corners = right[:-1] | right[1:]  # within a run of false alarms the line only falls
    points = np.column_stack([curve.recall, curve.precision])[corners].round(4).tolist()
    return {"measure": measure, "average_precision": curve.average_precision, "points": points}


class _Report:
    def __init__(self, videos: Iterable[Path], cache: bool) -> None:
        self._films = Films(videos, cache)
        self._numbers: dict[str, int] = {}

    def item(self, hit: Hit) -> Item:
        if hit.video not in self._numbers:
            self._numbers[hit.video] = self._films.numbers[film_path(Path(hit.video))]
        return hit_data(hit, self._numbers[hit.video])

    def write(self, path: Path, sections: Sequence[object], shown: Sequence[Item], progress: bool) -> None:
        films = self._films
        previewed = {item["film"] for item in shown}
        lengths = ((films[n] if n in previewed else films.open(n)).duration_s for n in range(len(films.paths)))
        listed = [{"name": name, "duration_s": length} for name, length in zip(films.names(), lengths, strict=True)]
        previews = ordered_map(lambda item: _preview(films[item["film"]], item), shown)
        with progress_bar("Making previews", len(shown), "hits", progress) as bar:
            for item, preview in zip(shown, previews, strict=True):
                item["preview"] = preview
                bar.update()
        data = {
            "films": listed,
            "sections": sections,
            "likely": LIKELY,
            "possible": POSSIBLE,
            "preview_rate": _PREVIEW_RATE,
        }
        page = render("report", ("previews", "charts", "report"), data, has_server=False)
        with atomic_write(path) as file:
            file.write(page.encode())


def _preview(film: SeekableFilm, item: Item) -> dict[str, object]:
    """The frames around the keyframe, one under the other in a single picture."""
    keyframe_s = item["keyframe_s"]
    padding_s = max(_SHORTEST_S - (item["end_s"] - item["start_s"]), 0) / 2
    before_s = np.clip(keyframe_s - item["start_s"] + padding_s, 0, _MOST_BEFORE_S)
    after_s = np.clip(item["end_s"] - keyframe_s + padding_s - 0.01, 0, _MOST_AFTER_S)
    steps = range(-int(before_s * _PREVIEW_RATE), int(after_s * _PREVIEW_RATE) + 1)
    numbers = sorted({film.frame_at(keyframe_s + step / _PREVIEW_RATE) for step in steps})
    strip = jpeg(np.concatenate(list(film.pictures(numbers, _PREVIEW_PIXELS))), 70)
    return {
        "strip": f"data:image/jpeg;base64,{base64.b64encode(strip).decode()}",
        "times": film.times[numbers].round(3).tolist(),
        "keyframe": numbers.index(film.frame_at(keyframe_s)),
        "size": film.size,
    }
