"""Scan one film for several actions in one pass, doing only what its index does not hold."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from stdetect.detection.merging import Candidate, merge_candidates
from stdetect.detection.model import Model
from stdetect.detection.parts import Part, context_for, decode_parts, tracker_of
from stdetect.detection.search import TubeSearch
from stdetect.formats.archive import digest
from stdetect.index.film import Answer, FilmIndex
from stdetect.index.folder import Index
from stdetect.parallel import ordered_map
from stdetect.scanning import fusion
from stdetect.scanning.events import link_events
from stdetect.verifier.network import Network


@dataclass(frozen=True)
class Scanner:
    models: Sequence[Model]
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
            parts = self._parts(path, film, wanted, context, on_progress)
            for part, candidates, looks in ordered_map(lambda part: self._judge(part, film, wanted), parts):
                film.save_looks(part, looks)
                for candidate in candidates:
                    found[candidate.hit.action].append(candidate)
            for model in wanted:
                hits = link_events(merge_candidates(found[model.action]))  # again, for shots that span parts
                answers[model.action] = answer = Answer(hits, part.end_s, part.problems)
                film.save_answer(self._question(model), answer)
        return [answer for answer in answers.values() if answer is not None]

    def _question(self, model: Model) -> str:
        return digest(model.fingerprint, self.priming, self._verifies(model))

    def _verifies(self, model: Model) -> bool:
        return self.network is not None and model.head is not None

    def _parts(
        self,
        path: Path,
        film: FilmIndex,
        models: Sequence[Model],
        context: tuple[int, int],
        on_progress: Callable[[float], object],
    ) -> Iterator[Part]:
        last = None
        for last in film.load_parts({tracker_of(model, self.priming) for model in models}):
            on_progress(last.end_s)
            yield last
        if last is None or last.next is not None:
            for part in decode_parts(path, models, context, last, priming=self.priming, on_progress=on_progress):
                film.save_part(part)
                yield part

    def _judge(
        self, part: Part, film: FilmIndex, models: Sequence[Model]
    ) -> tuple[Part, list[Candidate], dict[str, np.ndarray]]:
        """The part's candidates with their probabilities, and the crops' vectors if there are new ones.

        Each action chooses its own looks, so its hits do not depend on what else is or was looked for.
        """
        ranked = self._ranked(part, models)
        chosen = {
            model.action: fusion.worth_a_look(ranked[model.action], part.end_s - part.start_s)
            for model in models
            if self._verifies(model)
        }
        crops = {digest(candidate.crop): candidate.crop for best in chosen.values() for candidate in best}
        vectors = film.load_looks(part) if crops else {}
        unseen = [name for name in crops if name not in vectors]
        if self.network and unseen:
            vectors |= zip(unseen, self.network.embed(crops[name] for name in unseen), strict=True)
        judged = []
        for model in models:
            for rank, (hit, shot, crop) in enumerate(ranked[model.action]):
                if model.head and model.action in chosen:
                    seen = model.head.score(vectors[digest(crop)]) if rank < len(chosen[model.action]) else None
                    score = fusion.verified_probability(hit.score, seen)
                else:
                    score = fusion.engine_probability(hit.score)
                judged.append(Candidate(replace(hit, score=score), shot, b""))
        return part, judged, vectors if unseen else {}

    def _ranked(self, part: Part, models: Sequence[Model]) -> dict[str, list[Candidate]]:
        found: dict[str, list[Candidate]] = {model.action: [] for model in models}
        for tracker, tubes in part.tubes.items():
            team = [model for model in models if tracker_of(model, self.priming) == tracker]
            for search in map(TubeSearch, tubes):
                for model in team:
                    found[model.action] += search.candidates(model)
        return {action: merge_candidates(candidates) for action, candidates in found.items()}
