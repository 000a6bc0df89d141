"""Scan one film for several actions in one pass, doing only what its index does not hold."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from stdetect.bodies.model import BodyModel
from stdetect.bodies.primer import PersonPrimer
from stdetect.detection.model import Model
from stdetect.formats.archive import digest
from stdetect.index.film import Answer, FilmIndex
from stdetect.index.folder import Index
from stdetect.index.identity import bytes_digest
from stdetect.index.parts import Part
from stdetect.models import AnyModel
from stdetect.parallel import ordered_map
from stdetect.scanning.findings import Findings, hits_of
from stdetect.scanning.judging import body_spans, boosted_candidates
from stdetect.scanning.parts import context_for, decode_parts, parts_of, reel_stretches, tracker_of
from stdetect.verifier.network import Network
from stdetect.verifier.weights import Weights
from stdetect.video.reader import Video
from stdetect.video.shots import Bookmark

OnProgress = Callable[[float], object]  # told the seconds of film that are done


@dataclass(frozen=True)
class Settings:
    """All that another process needs to scan as this one does."""

    models: Sequence[AnyModel]
    weights: Weights
    verify: bool
    priming: bool
    cache: bool

    def question(self, model: AnyModel) -> str:
        return digest(model.fingerprint, self.priming, self.verify and model.head is not None)

    def answers(self, film: FilmIndex, find: Callable[[Sequence[AnyModel]], Iterable[Findings]]) -> list[Answer]:
        """One for each model: from the index, or else from what `find` gives for the models that it lacks."""
        answers = {model.action: film.load_answer(self.question(model)) for model in self.models}
        if wanted := [model for model in self.models if answers[model.action] is None]:
            found = list(find(wanted))
            for model in wanted:
                answer = Answer(hits_of(model.action, found), found[-1].end_s, found[-1].problems)
                film.save_answer(self.question(model), answer)
                answers[model.action] = answer
        return [answer for answer in answers.values() if answer is not None]

    def film_index(self, index: Index | None, path: Path, read: Callable[[Path], str] = bytes_digest) -> FilmIndex:
        return FilmIndex(index, path, context_for(self.models), read)


class Scanner:
    """Gets the networks' weights at once, so that their lack stops a job before it starts."""

    def __init__(self, settings: Settings) -> None:
        self.settings, models = settings, settings.models
        self.index = Index() if settings.cache else None
        self._network = Network(settings.weights) if settings.verify and any(m.head for m in models) else None
        self._people = PersonPrimer(settings.weights) if any(isinstance(m, BodyModel) for m in models) else None
        self._context = context_for(models)

    def scan(self, path: Path, on_progress: OnProgress) -> list[Answer]:
        film = self.settings.film_index(self.index, path)
        return self.settings.answers(film, lambda models: self.whole_film(path, film, models, on_progress))

    def whole_film(
        self, path: Path, film: FilmIndex, models: Sequence[AnyModel], on_progress: OnProgress
    ) -> Iterator[Findings]:
        return self._judged(self._parts(path, film, models, on_progress), film, models)

    def one_reel(
        self, path: Path, models: Sequence[AnyModel], reel: int, on_progress: OnProgress
    ) -> tuple[Bookmark, list[Findings]] | None:
        """Where it starts, and what `whole_film` gives for it but for the shots' numbers. None if there is no such."""
        with Video(path) as video:
            found = reel_stretches(video, self._context, reel)
            if (first := next(found, None)) is None:
                return None
            how = video, chain([first], found), models, self._people, 0, first.start_s, reel
            parts = _until_next_reel(parts_of(*how, priming=self.settings.priming, on_progress=on_progress), reel)
            return first.bookmark(), list(self._judged(parts, self.settings.film_index(None, path), models))

    def _parts(
        self, path: Path, film: FilmIndex, models: Sequence[AnyModel], on_progress: OnProgress
    ) -> Iterator[Part]:
        last, priming = None, self.settings.priming
        for last in film.load_parts({tracker_of(model, priming) for model in models}):
            on_progress(last.end_s)
            yield last
        if last is None or last.next is not None:
            how = path, models, self._people, self._context, last
            for part in decode_parts(*how, priming=priming, on_progress=on_progress, on_listing=film.save_listing):
                film.save_part(part)
                yield part

    def _judged(self, parts: Iterable[Part], film: FilmIndex, models: Sequence[AnyModel]) -> Iterator[Findings]:
        for part, findings, looks in ordered_map(partial(self._judge, film, models), parts):
            film.save_looks(part, looks)
            yield findings

    def _judge(
        self, film: FilmIndex, models: Sequence[AnyModel], part: Part
    ) -> tuple[Part, Findings, dict[str, np.ndarray]]:
        """What was found in the part, and the crops' vectors if there are new ones."""
        vectors = film.load_looks(part) if self._network else {}
        known = len(vectors)

        def look(crops: Iterable[bytes]) -> dict[bytes, np.ndarray]:
            named = {digest(crop): crop for crop in crops}
            if self._network and (unseen := [name for name in named if name not in vectors]):
                vectors.update(zip(unseen, self._network.embed(named[name] for name in unseen), strict=True))
            return {crop: vectors[name] for name, crop in named.items()}

        verifier, boosted = look if self._network else None, [model for model in models if isinstance(model, Model)]
        candidates = list(boosted_candidates(part, boosted, verifier, self.settings.priming))
        spans = list(body_spans(part, [model for model in models if isinstance(model, BodyModel)], verifier))
        findings = Findings(candidates, spans, part.end_s, part.problems, part.sound, part.next, part.next_reel)
        return part, findings, vectors if len(vectors) > known else {}


def _until_next_reel(parts: Iterable[Part], reel: int) -> Iterator[Part]:
    for part in parts:
        yield part
        if part.next_reel > reel:
            return
