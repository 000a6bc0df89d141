"""What the parts of a film gave, and the hits that they make together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from stdetect.bodies.search import Span, grown
from stdetect.detection.merging import Candidate, merge_candidates
from stdetect.formats.hits import Hit
from stdetect.scanning.events import link_events
from stdetect.scanning.fusion import probability
from stdetect.video.shots import Bookmark


@dataclass(frozen=True)
class Findings:
    """Of one part, whose own are the fields from `end_s` on."""

    candidates: list[Candidate]
    spans: list[tuple[str, Span]]  # by action
    end_s: float
    problems: list[str]
    sound: bool
    next: Bookmark | None
    next_reel: int

    def with_shots_later(self, by: int) -> Findings:
        return replace(
            self,
            candidates=[candidate._replace(shot=candidate.shot + by) for candidate in self.candidates],
            spans=[(action, span._replace(shot=span.shot + by)) for action, span in self.spans],
            next=self.next and self.next._replace(shot=self.next.shot + by),
        )


def hits_of(action: str, found: Sequence[Findings]) -> list[Hit]:
    # Merged again, for shots that span parts.
    merged = merge_candidates([c for findings in found for c in findings.candidates if c.hit.action == action])
    spans = (span for findings in found for its_action, span in findings.spans if its_action == action)
    for hit, shot, _ in grown(spans, action):
        merged.append(Candidate(replace(hit, score=probability(hit.score)), shot, b""))
    return link_events(merged)
