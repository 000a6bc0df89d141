"""Reports: one HTML file with everything in it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from stdetect.evaluation.scoring import Curve, Truth
from stdetect.formats.files import atomic_write
from stdetect.formats.hits import Hit
from stdetect.formats.labels import film_path
from stdetect.review.films import Films
from stdetect.review.html import hit_data, render
from stdetect.review.previews import PREVIEW_RATE, Item, add_previews
from stdetect.scores import LIKELY, POSSIBLE

_PREVIEWS = 24  # of each action in a scan
_PREVIEWS_OF_A_KIND = 12  # of each action's right hits, false alarms and misses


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
        add_previews(films, shown, progress)
        data = {
            "films": listed,
            "sections": sections,
            "likely": LIKELY,
            "possible": POSSIBLE,
            "preview_rate": PREVIEW_RATE,
        }
        page = render("report", ("previews", "charts", "report"), data, has_server=False)
        with atomic_write(path) as file:
            file.write(page.encode())
