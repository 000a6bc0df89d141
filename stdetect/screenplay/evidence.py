"""The stretches of a film in which its screenplay has an action, and what they say of a scan's hits."""

import glob
import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from stdetect.errors import InputError
from stdetect.formats.hits import Hit
from stdetect.screenplay.mentions import Mention, Vocabulary
from stdetect.screenplay.script import read_script
from stdetect.screenplay.subtitles import SUFFIXES, read_subtitles
from stdetect.screenplay.timing import Placement, time_directions

_LEAST_MATCHED, _WELL_MATCHED = 0.15, 0.4
_FEWEST_WORDS = 8
# These were set by judgement: no film with a screenplay and labels was at hand to fit them on.
_SCORES = {Mention.DEED: (0.5, 0.8), Mention.HINT: (0.1, 0.25)}  # for a vague time, and for an exact one
_HALF_SURE_S = 10.0
_LOG_ODDS_PER_SCORE = 2.0


@dataclass(frozen=True)
class Stretch:
    action: str
    score: float
    start_s: float
    keyframe_s: float
    end_s: float
    direction: str  # the sentence that mentions the action


class Evidence:
    def __init__(self, script: Path, subtitles: Path, actions: Iterable[str], phrases: Sequence[str] = ()) -> None:
        passages = read_script(script)
        # Of a film's tracks, the one in the screenplay's language matches best.
        timings = (time_directions(passages, said) for said in read_subtitles(subtitles))
        timing = max(timings, key=lambda timing: timing.matched_words)
        if timing.matched < _LEAST_MATCHED or timing.matched_words < _FEWEST_WORDS:
            raise InputError(f"{script}: its dialogue is not that of {subtitles}; are they of one film and language?")
        self.matched = timing.matched
        self.warnings = []
        if timing.matched < _WELL_MATCHED:
            self.warnings.append(f"{script}: only {timing.matched:.0%} of the dialogue matches, so times are rough")
        self.stretches: list[Stretch] = []
        for action in actions:
            vocabulary = Vocabulary(action, phrases)
            mentions = {n: vocabulary.mention(p.words) for n, p in enumerate(passages) if not p.is_speech}
            self.stretches += _distinct(
                _stretch(action, mentions[index], placement, passages[index].text)
                for index, placement in timing.placements.items()
                if mentions[index]
            )
            if cut := sum(mentions[index] == Mention.DEED for index in mentions.keys() - timing.placements.keys()):
                mentions_of = f"{cut} mention{'s' * (cut > 1)} of {action}"
                self.warnings.append(f"{script}: left out {mentions_of} in scenes that the subtitles lack")
        self.stretches.sort(key=lambda stretch: (-stretch.score, stretch.start_s))
        self._by_second: defaultdict[tuple[str, int], list[Stretch]] = defaultdict(list)
        for stretch in self.stretches:
            for second in range(int(stretch.start_s), int(stretch.end_s) + 1):
                self._by_second[stretch.action, second].append(stretch)

    def weigh(self, hit: Hit) -> Hit:
        """Raise the odds of a hit that the screenplay expects. Others stay, as actors do much that is not written."""
        near = self._by_second.get((hit.action, int(hit.keyframe_s)), ())
        if not (scores := [stretch.score for stretch in near if stretch.start_s <= hit.keyframe_s <= stretch.end_s]):
            return hit
        raised = hit.score * math.exp(_LOG_ODDS_PER_SCORE * max(scores))
        return replace(hit, score=raised / (raised + (1 - hit.score)))


def evidence_for_scan(
    script: Path | None, subtitles: Path | None, videos: Sequence[Path], actions: Iterable[str]
) -> Evidence | None:
    if script is None:
        if subtitles:
            raise InputError(f"{subtitles}: subtitles only give times to a screenplay; name that with --script")
        return None
    if len(videos) != 1:
        raise InputError(f"{script}: is the screenplay of one film, and there are {len(videos)}; scan each by itself")
    return Evidence(script, subtitles or subtitles_of(videos[0]), actions)


def subtitles_of(video: Path) -> Path:
    """The subtitle file named after the film, as movie.srt or movie.en.srt is, or else the film, for its tracks."""
    named = [
        path for path in sorted(video.parent.glob(f"{glob.escape(video.stem)}.*")) if path.suffix.lower() in SUFFIXES
    ]
    plain = [path for path in named if path.stem == video.stem]
    by_language = [path for path in named if re.fullmatch(r"\.[A-Za-z-]{2,5}", path.stem.removeprefix(video.stem))]
    if not plain and len(by_language) > 1:
        raise InputError(f"{video}: has subtitles in {len(by_language)} files; say which with --subtitles")
    return [*plain, *by_language, video][0]


def _stretch(action: str, mention: Mention, placement: Placement, direction: str) -> Stretch:
    vague, exact = _SCORES[mention]
    score = vague + (exact - vague) * _HALF_SURE_S / (_HALF_SURE_S + placement.end_s - placement.start_s)
    start_s, keyframe_s, end_s = (round(time_s, 3) for time_s in placement)
    return Stretch(action, round(score, 3), start_s, keyframe_s, end_s, direction)


def _distinct(stretches: Iterable[Stretch]) -> list[Stretch]:
    """Sentences that follow one another, as in "She lifts the cup. She drinks.", give one stretch: the best."""
    kept: list[Stretch] = []
    times: list[float] = []  # of those kept, in order
    for stretch in sorted(stretches, key=lambda stretch: -stretch.score):
        at = bisect_right(times, stretch.keyframe_s)
        if not any(
            s.start_s <= stretch.start_s + 2 and stretch.end_s - 2 <= s.end_s for s in kept[max(at - 1, 0) : at + 1]
        ):
            kept.insert(at, stretch)
            times.insert(at, stretch.keyframe_s)
    return kept
