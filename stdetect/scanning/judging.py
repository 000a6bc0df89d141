"""From the tubes of one part of a film to scores: by the boosted engine, by whole-body models, and by the verifier."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from stdetect.bodies.model import BodyModel
from stdetect.bodies.search import Span, scored_spans
from stdetect.detection.merging import Candidate, merge_candidates
from stdetect.detection.model import Model
from stdetect.detection.search import TubeSearch
from stdetect.index.parts import Part
from stdetect.scanning import fusion
from stdetect.scanning.parts import PEOPLE, tracker_of

Look = Callable[[Iterable[bytes]], Mapping[bytes, np.ndarray]]  # gives the verifier's vectors, by crop


def boosted_candidates(part: Part, models: Sequence[Model], look: Look | None, priming: bool) -> Iterator[Candidate]:
    """Scored as probabilities. Each action chooses its own looks, so its hits do not depend on the other actions."""
    found: dict[str, list[Candidate]] = {model.action: [] for model in models}
    for tracker, tubes in part.tubes.items():
        team = [model for model in models if tracker_of(model, priming) == tracker]
        for search in map(TubeSearch, tubes if team else ()):
            for model in team:
                found[model.action] += search.candidates(model)
    for model in models:
        ranked = merge_candidates(found[model.action])
        if look and model.head:
            crops = [candidate.crop for candidate in fusion.worth_a_look(ranked, part.end_s - part.start_s)]
            vectors = look(crops)
            seen = [model.head.score(vectors[crop]) for crop in crops] + [None] * (len(ranked) - len(crops))
            scores = [fusion.verified_probability(c.hit.score, its) for c, its in zip(ranked, seen, strict=True)]
        else:
            scores = [fusion.engine_probability(candidate.hit.score) for candidate in ranked]
        for (hit, shot, _), score in zip(ranked, scores, strict=True):
            yield Candidate(replace(hit, score=score), shot, b"")


def body_spans(part: Part, models: Sequence[BodyModel], look: Look | None) -> Iterator[tuple[str, Span]]:
    """By action. Motion learnt from a few examples is too weak a gate, so the verifier sees all people's crops."""
    tubes = part.tubes[PEOPLE] if models else []
    verifies = any(model.head for model in models)
    vectors = look(crop for tube in tubes for crop in tube.crops) if look and verifies else None
    for tube in tubes:
        yield from scored_spans(tube, models, vectors)
