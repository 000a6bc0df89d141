"""Choose the hits to take away, and gather them into stretches of film."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from stdetect.exchange.labels import Label
from stdetect.formats.hits import Hit
from stdetect.scores import LIKELY, POSSIBLE

TOUCHING_S = 0.1  # closer stretches may share a frame
_WIDEST_GAP_S = 1.0  # within one event; rows further apart only share its name, as in two lists pasted together


@dataclass
class Span:
    video: str
    start_s: float
    end_s: float
    hits: list[Hit]

    @property
    def best(self) -> Hit:
        return min(self.hits, key=Hit.rank)

    @property
    def title(self) -> str:
        """Such as "drinking 0.93, smoking 0.61". It holds nothing that means anything in any format."""
        best = {hit.action: hit for hit in sorted(self.hits, key=lambda hit: hit.score)}
        return ", ".join(
            hit.action if isinstance(hit, Label) else f"{hit.action} {int(hit.score * 100 + 1e-9) / 100:.2f}"
            for hit in sorted(best.values(), key=Hit.rank)
        )


def choose(hits: Sequence[Hit], top: int | None, min_score: float | None) -> list[Hit]:
    """The hits of the chosen events, best first, with each action's events numbered anew.

    With neither limit, those are the likely events and all labels.
    """
    events: defaultdict[object, list[Hit]] = defaultdict(list)
    for index, hit in enumerate(sorted(hits, key=Hit.rank)):
        events[(hit.video, hit.action, hit.event) if hit.event else index].append(hit)
    numbers: Counter[str] = Counter()
    chosen = []
    for best, *others in events.values():
        usual = LIKELY if top is None and not isinstance(best, Label) else float("-inf")
        least = usual if min_score is None else min_score
        if best.score >= least and numbers[best.action] != top:
            numbers[best.action] += 1
            # The weaker half of a sip across a cut belongs to it; faint echoes would only stretch it.
            faintest = min(least, POSSIBLE) if min_score is not None or isinstance(best, Label) else POSSIBLE
            rows = [best, *(hit for hit in others if hit.score >= faintest)]
            chosen += [replace(hit, event=f"{best.action}-{numbers[best.action]}") for hit in rows]
    return sorted(chosen, key=Hit.rank)


def event_spans(hits: Iterable[Hit], handles_s: float = 0) -> list[Span]:
    """One for each event, in the films' order."""
    events = defaultdict(list)
    for hit in hits:
        events[hit.event].append(Span(hit.video, hit.start_s, hit.end_s, [hit]))
    spans = (span for parts in events.values() for span in joined(parts, _WIDEST_GAP_S))
    return _in_order(replace(s, start_s=max(s.start_s - handles_s, 0), end_s=s.end_s + handles_s) for s in spans)


def joined(spans: Iterable[Span], gap_s: float = TOUCHING_S) -> list[Span]:
    """Those that overlap become one, so that no footage comes twice."""
    merged: list[Span] = []
    for span in _in_order(spans):
        if merged and merged[-1].video == span.video and span.start_s < merged[-1].end_s + gap_s:
            merged[-1].end_s = max(merged[-1].end_s, span.end_s)
            merged[-1].hits += span.hits
        else:
            merged.append(replace(span, hits=list(span.hits)))
    return merged


def _in_order(spans: Iterable[Span]) -> list[Span]:
    return sorted(spans, key=lambda span: (span.video, span.start_s, span.end_s))


class _Timed(Protocol):
    @property
    def start_s(self) -> float: ...
    @property
    def end_s(self) -> float: ...


def lanes[T: _Timed](items: Iterable[T], gap_s: float = 0) -> list[list[T]]:
    """As few lists as hold them all, each in order and without overlaps."""
    filled: list[list[T]] = []
    free: list[int] = []  # both are heaps
    busy: list[tuple[float, int]] = []
    for item in sorted(items, key=lambda item: (item.start_s, item.end_s)):
        while busy and busy[0][0] + gap_s <= item.start_s:
            heapq.heappush(free, heapq.heappop(busy)[1])
        lane = heapq.heappop(free) if free else len(filled)
        if lane == len(filled):
            filled.append([])
        filled[lane].append(item)
        heapq.heappush(busy, (item.end_s, lane))
    return filled


def milliseconds(item: _Timed) -> tuple[int, int]:
    """Start and end, for formats in which nothing may be empty."""
    start = max(round(item.start_s * 1000), 0)
    return start, max(round(item.end_s * 1000), start + 1)
