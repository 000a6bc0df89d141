"""Scan one film for several actions in one pass, doing only what its index does not hold."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from stdetect.bodies.model import BodyModel
from stdetect.bodies.primer import PersonPrimer
from stdetect.bodies.search import Span, grown
from stdetect.detection.merging import Candidate, merge_candidates
from stdetect.detection.model import AnyModel, Model
from stdetect.formats.archive import digest
from stdetect.index.film import Answer, FilmIndex
from stdetect.index.folder import Index
from stdetect.parallel import ordered_map
from stdetect.scanning.events import link_events
from stdetect.scanning.fusion import probability
from stdetect.scanning.judging import body_spans, boosted_candidates
from stdetect.scanning.parts import Part, context_for, decode_parts, tracker_of
from stdetect.verifier.network import Network


@dataclass(frozen=True)
class Scanner:
    models: Sequence[AnyModel]
    people: PersonPrimer | None  # needed for whole-body models
    network: Network | None  # None for the engine alone
    index: Index | None
    priming: bool

    def scan(self, path: Path, on_progress: Callable[[float], object]) -> list[Answer]:
        """An answer for each model."""
        context = context_for(self.models)
        film = FilmIndex(self.index, path, context)
        answers = {model.action: film.load_answer(self._question(model)) for model in self.models}
        if wanted := [model for model in self.models if answers[model.action] is None]:
            found: dict[str, list[Candidate]] = {model.action: [] for model in wanted}
            spans: dict[str, list[Span]] = {model.action: [] for model in wanted}
            parts = self._parts(path, film, wanted, context, on_progress)
            for part, candidates, scored, looks in ordered_map(lambda part: self._judge(part, film, wanted), parts):
                film.save_looks(part, looks)
                for candidate in candidates:
                    found[candidate.hit.action].append(candidate)
                for action, span in scored:
                    spans[action].append(span)
            for model in wanted:
                merged = merge_candidates(found[model.action])  # again, for shots that span parts
                for hit, shot, _ in grown(spans[model.action], model.action):
                    merged.append(Candidate(replace(hit, score=probability(hit.score)), shot, b""))
                hits = link_events(merged)
                answers[model.action] = answer = Answer(hits, part.end_s, part.problems)
                film.save_answer(self._question(model), answer)
        return [answer for answer in answers.values() if answer is not None]

    def _question(self, model: AnyModel) -> str:
        return digest(model.fingerprint, self.priming, self.network is not None and model.head is not None)

    def _parts(
        self,
        path: Path,
        film: FilmIndex,
        models: Sequence[AnyModel],
        context: tuple[int, int],
        on_progress: Callable[[float], object],
    ) -> Iterator[Part]:
        last = None
        for last in film.load_parts({tracker_of(model, self.priming) for model in models}):
            on_progress(last.end_s)
            yield last
        if last is None or last.next is not None:
            how = path, models, self.people, context, last
            for part in decode_parts(*how, priming=self.priming, on_progress=on_progress):
                film.save_part(part)
                yield part

    def _judge(
        self, part: Part, film: FilmIndex, models: Sequence[AnyModel]
    ) -> tuple[Part, list[Candidate], list[tuple[str, Span]], dict[str, np.ndarray]]:
        """What was found in the part, and the crops' vectors if there are new ones."""
        vectors = film.load_looks(part) if self.network else {}
        known = len(vectors)

        def look(crops: Iterable[bytes]) -> dict[bytes, np.ndarray]:
            named = {digest(crop): crop for crop in crops}
            if self.network and (unseen := [name for name in named if name not in vectors]):
                vectors.update(zip(unseen, self.network.embed(named[name] for name in unseen), strict=True))
            return {crop: vectors[name] for name, crop in named.items()}

        verifier = look if self.network else None
        candidates = list(boosted_candidates(part, [m for m in models if isinstance(m, Model)], verifier, self.priming))
        spans = list(body_spans(part, [model for model in models if isinstance(model, BodyModel)], verifier))
        return part, candidates, spans, vectors if len(vectors) > known else {}
