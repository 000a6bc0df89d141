"""Rank hits across films, holding only those that are asked for."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from stdetect.formats.hits import NO_BOXES, Hit
from stdetect.scores import LIKELY, POSSIBLE

_MOST_FOLLOWED = 100_000  # unlikely hits that keep a box per frame; over a library those would fill the memory


class Ranking:
    def __init__(self, actions: Iterable[str], top: int | None, min_score: float) -> None:
        self.likely_events = dict.fromkeys(actions, 0)
        self._top, self._min_score = top, min_score
        self._hits: list[Hit] = []

    def add(self, video: str, hits: list[Hit]) -> None:
        """All of one film's."""
        for action, _ in {(hit.action, hit.event) for hit in hits if hit.score >= LIKELY}:
            self.likely_events[action] += 1
        for hit in (hit for hit in hits if hit.score >= self._min_score):
            followed = hit.score >= POSSIBLE or len(self._hits) < _MOST_FOLLOWED
            # A copy, or one hit's boxes would keep those of its whole film alive.
            self._hits.append(replace(hit, video=video, boxes=hit.boxes.copy() if followed else NO_BOXES))
        if self._top is not None:
            self._hits = self._best()

    def hits(self) -> list[Hit]:
        """Best first, with each action's events numbered in that order over all the films."""
        numbers: defaultdict[str, dict[tuple[str, str], int]] = defaultdict(dict)
        hits = []
        for hit in self._best():
            number = numbers[hit.action].setdefault((hit.video, hit.event), len(numbers[hit.action]) + 1)
            hits.append(replace(hit, event=f"{hit.action}-{number}"))
        return hits

    def _best(self) -> list[Hit]:
        seen: Counter[str] = Counter()
        kept = []
        for hit in sorted(self._hits, key=Hit.rank):
            seen[hit.action] += 1
            if self._top is None or seen[hit.action] <= self._top:
                kept.append(hit)
        return kept
