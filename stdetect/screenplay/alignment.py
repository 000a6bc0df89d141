"""Match the words of a screenplay's dialogue with those of the subtitles, in time linear in both.

Pairs of words that are rare in the subtitles are seeds. The best chain of seeds mostly goes forward in both texts, but
may jump at a price, as scenes are cut, added and moved. The short gaps in the chain are then compared word by word.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

_COMMONEST = 8  # places that a seed may have in the subtitles
_LOOK_BACK = 80  # seeds among which the one before is sought
_JUMP_COST = 8.0  # in seeds that match in one place only
_WIDEST_GAP = 60  # words; across more, chance would match as many as there are


class Match(NamedTuple):
    written: int  # index into the screenplay's words
    said: int  # index into the subtitles' words


def align(written: Sequence[str], said: Sequence[str]) -> list[Match]:
    """In the order written, with each written word once at most."""
    chain = _best_chain(list(_seeds(written, said)))
    seeded = {seed.written + step: seed.said + step for seed in chain for step in (0, 1)}
    matches = [Match(*pair) for pair in sorted(seeded.items())]
    ends = [Match(-1, -1), *matches, Match(len(written), len(said))]
    filling = [match for before, after in pairwise(ends) for match in _between(before, after, written, said)]
    return sorted(matches + filling) if matches else []


def _seeds(written: Sequence[str], said: Sequence[str]) -> Iterator[tuple[Match, float]]:
    places = defaultdict(list)
    for index, pair in enumerate(pairwise(said)):
        places[pair].append(index)
    for index, pair in enumerate(pairwise(written)):
        if len(found := places.get(pair, ())) <= _COMMONEST:
            yield from ((Match(index, place), 1 / math.sqrt(len(found))) for place in found)


def _best_chain(seeds: list[tuple[Match, float]]) -> list[Match]:
    scores: list[float] = []
    links: list[int | None] = []
    best: int | None = None  # among the seeds at earlier written words
    settled = 0
    for seed, worth in seeds:
        while seeds[settled][0].written < seed.written:
            best = settled if best is None or scores[settled] > scores[best] else best
            settled += 1
        score, link = (scores[best] if best is not None else 0) - _JUMP_COST, best
        for other in range(max(settled - _LOOK_BACK, 0), settled):
            if scores[other] > score and (said_gap := seed.said - seeds[other][0].said) > 0:
                written_gap = seed.written - seeds[other][0].written
                cost = 0.3 * math.sqrt(abs(said_gap - written_gap)) + 0.03 * (min(said_gap, written_gap) - 1)
                if scores[other] - cost > score:
                    score, link = scores[other] - cost, other
        if score < 0 and (best is None or scores[best] < _JUMP_COST):
            score, link = 0, None  # the chain may start anywhere, until there is one worth keeping
        scores.append(score + worth)
        links.append(link)
    chain = []
    at = max(range(len(scores)), key=scores.__getitem__, default=None)
    while at is not None:
        chain.append(seeds[at][0])
        at = links[at]
    return chain[::-1]


def _between(before: Match, after: Match, written: Sequence[str], said: Sequence[str]) -> Iterator[Match]:
    if not (1 < after.written - before.written <= _WIDEST_GAP and 1 < after.said - before.said <= _WIDEST_GAP):
        return
    ours, theirs = written[before.written + 1 : after.written], said[before.said + 1 : after.said]
    for i, j, size in SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks():
        # One short word alone, amid many that differ, is chance.
        if size > 1 or (size == 1 and (len(ours[i]) > 4 or max(len(ours), len(theirs)) <= 6)):
            yield from (Match(before.written + 1 + i + step, before.said + 1 + j + step) for step in range(size))
