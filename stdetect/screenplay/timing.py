"""Give times to the stage directions, from the speeches around them that the subtitles have."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from stdetect.screenplay.alignment import align
from stdetect.screenplay.script import Passage
from stdetect.screenplay.subtitles import Word

_WORD_S = 0.4  # what a written word takes on screen, where nothing better is known
_LEAST_HEARD = 0.25  # of a speech's words
_FEWEST_FOR_A_CUT = 15  # a scene with this many words of dialogue, none of them heard, is not in the film
_MOST_FOREIGN = 30  # words between two speeches that the screenplay lacks; more are another scene
_MARGIN_S = 1.5  # people act while they talk
_FARTHEST_S = 12.0  # from a direction's likeliest time


class Placement(NamedTuple):
    start_s: float
    likeliest_s: float
    end_s: float


@dataclass(frozen=True)
class Timing:
    placements: dict[int, Placement]  # by index of the passage; directions in scenes that were cut have none
    matched: float  # the share of the words, of whichever text has fewer, that the other has in the same place
    matched_words: int


class _Heard(NamedTuple):
    passage: int
    first: int  # indices into the subtitles' words
    last: int


def time_directions(passages: Sequence[Passage], said: Sequence[Word]) -> Timing:
    places = [(index, n) for index, p in enumerate(passages) if p.is_speech for n in range(len(p.words))]
    matched = defaultdict(list)
    for match in align([passages[index].words[n] for index, n in places], [word.text for word in said]):
        index, n = places[match.written]
        matched[index].append((n, match.said))
    heard = [
        _extent(index, pairs, len(passages[index].words), said)
        for index, pairs in matched.items()
        if len(pairs) >= _LEAST_HEARD * len(passages[index].words)
    ]
    dialogue = Counter(passages[index].scene for index, _ in places)
    scenes_heard = {passages[speech.passage].scene for speech in heard}
    cut = {scene for scene, count in dialogue.items() if count >= _FEWEST_FOR_A_CUT and scene not in scenes_heard}

    placements: dict[int, Placement] = {}
    for before, after in pairwise([None, *heard, None]) if heard else ():
        indices = range(before.passage + 1 if before else 0, after.passage if after else len(passages))
        between = [index for index in indices if passages[index].scene not in cut]
        for group, start_s, end_s in _windows(between, before, after, passages, said):
            placements |= _spread(group, start_s, end_s, passages)
    count = sum(len(matched[speech.passage]) for speech in heard)
    return Timing(placements, min(count / max(min(len(places), len(said)), 1), 1), count)


def _extent(index: int, pairs: list[tuple[int, int]], length: int, said: Sequence[Word]) -> _Heard:
    """A speech whose first or last words were changed still runs on over as many, within their cue."""
    (first_n, first), (last_n, last) = pairs[0], pairs[-1]
    earlier = (at for at in range(max(first - first_n, 0), first + 1) if said[at].cue == said[first].cue)
    later = (at for at in range(last, min(last + length - last_n, len(said))) if said[at].cue == said[last].cue)
    return _Heard(index, min(earlier), max(later))


def _windows(
    between: list[int], before: _Heard | None, after: _Heard | None, passages: Sequence[Passage], said: Sequence[Word]
) -> Iterator[tuple[list[int], float, float]]:
    """The passages between two heard speeches, with the time that they fill."""
    if before and after:
        unheard = sum(len(passages[index].words) for index in between if passages[index].is_speech)
        if -3 <= after.first - before.last <= unheard + _MOST_FOREIGN:
            start_s, end_s = said[before.last].end_s, said[after.first].start_s
            yield between, min(start_s, end_s), max(start_s, end_s)
            return
    # The film does not go from the one speech to the other, so each passage stays with the speech of its own scene.
    closing = [
        index for index in between if before and (not after or passages[index].scene == passages[before.passage].scene)
    ]
    if before and closing:
        start_s = said[before.last].end_s
        yield closing, start_s, start_s + _length_s(closing, passages)
    if after and (opening := between[len(closing) :]):
        end_s = said[after.first].start_s
        yield opening, max(end_s - _length_s(opening, passages), 0), end_s


def _length_s(group: list[int], passages: Sequence[Passage]) -> float:
    return _WORD_S * sum(len(passages[index].words) for index in group)


def _spread(group: list[int], start_s: float, end_s: float, passages: Sequence[Passage]) -> dict[int, Placement]:
    """Each takes a share of the time by its words. It may really be anywhere in that time, but seldom far off."""
    edges = [0, *accumulate(len(passages[index].words) for index in group)]
    placements = {}
    for index, (first, last) in zip(group, pairwise(edges), strict=True):
        if not passages[index].is_speech:
            likeliest_s = max(start_s + (end_s - start_s) * (first + last) / 2 / edges[-1], 0)
            earliest_s = max(start_s - _MARGIN_S, likeliest_s - _FARTHEST_S, 0)
            latest_s = max(min(end_s + _MARGIN_S, likeliest_s + _FARTHEST_S), likeliest_s)
            placements[index] = Placement(earliest_s, likeliest_s, latest_s)
    return placements
