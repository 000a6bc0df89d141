"""Link the hits that show one event, so that it counts once."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from stdetect.detection.merging import Candidate, same_place
from stdetect.formats.hits import Hit
from stdetect.scores import LIKELY

_WIDEST_GAP_S = 0.35  # between two hits that meet at a cut
_WEAKEST = 0.05  # weaker hits are everywhere, and would chain separate events together


def link_events(candidates: Sequence[Candidate]) -> list[Hit]:
    """Give hits of one action and film, best first, an `event` that is the same for those that belong together."""
    leaders = list(range(len(candidates)))  # the best hit on the same person at that time in the shot
    parents = leaders.copy()  # joins leaders across cuts

    def root(index: int) -> int:
        index = leaders[index]
        while parents[index] != index:
            index = parents[index]
        return index

    nearby: defaultdict[int, list[int]] = defaultdict(list)  # by second, which keeps long films linear
    linked: set[tuple[int, int]] = set()  # a hit, and the shot that it runs on in or comes from
    for index, (hit, shot, _) in enumerate(candidates):
        if hit.score < _WEAKEST:
            break
        seconds = range(int(hit.start_s - _WIDEST_GAP_S), int(hit.end_s + _WIDEST_GAP_S) + 1)
        better = sorted({other for second in seconds for other in nearby[second]})
        for other in better:
            its = candidates[other].hit
            if candidates[other].shot == shot and its.start_s <= hit.keyframe_s <= its.end_s and same_place(hit, its):
                leaders[index] = leaders[other]
                break
        for other in better:
            # One person each side, so that two who drink through a cut stay two events.
            ends = {(leaders[index], candidates[other].shot), (leaders[other], shot)}
            # Nor does a doubtful hit, once it is part of one event, make a bridge to another.
            is_bridge = candidates[leaders[index]].hit.score < LIKELY and root(index) != leaders[index]
            if not ends & linked and not is_bridge and _meet_at_cut(candidates[index], candidates[other]):
                linked |= ends
                first, second = sorted((root(index), root(other)))
                parents[second] = first
        for second in seconds:
            nearby[second].append(index)
    return [replace(candidate.hit, event=str(root(index))) for index, candidate in enumerate(candidates)]


def _meet_at_cut(*pair: Candidate) -> bool:
    before, after = sorted(pair, key=lambda candidate: candidate.shot)
    return after.shot == before.shot + 1 and after.hit.start_s - before.hit.end_s <= _WIDEST_GAP_S
