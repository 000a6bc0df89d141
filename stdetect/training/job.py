"""One run of training: check the labels, read each video once, and learn each action with the engine that suits it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from stdetect import store
from stdetect.bodies.model import BodyModel
from stdetect.bodies.primer import PersonPrimer
from stdetect.detection.model import Model, load_primer
from stdetect.detection.primer import Primer
from stdetect.errors import InputError
from stdetect.formats.annotations import Event, LabelledVideo, Photo
from stdetect.index.timing import event_times
from stdetect.models import AnyModel
from stdetect.parallel import single_threaded_libraries
from stdetect.training.action import train_action
from stdetect.training.extraction import photo_samples, video_samples
from stdetect.training.looks import embedded
from stdetect.training.moments import load_background, with_vectors
from stdetect.training.own_primer import train_own_primer
from stdetect.training.ridge import train_body_models
from stdetect.training.samples import Samples, load_samples, rejection
from stdetect.verifier.network import Network
from stdetect.verifier.text import action_directions, word_directions
from stdetect.verifier.weights import Weights

FEWEST_EVENTS = 3


class Counts(NamedTuple):
    own_events: int
    own_photos: int
    shipped_events: int
    rejected: int


@dataclass(frozen=True)
class Job:
    source: Path  # of the labels, for messages
    labelled: Sequence[LabelledVideo]
    photos: Sequence[Photo]
    weights: Weights
    shipped: bool
    own_primer: bool
    verify: bool
    seed: int
    progress: bool

    def run(self, actions: Sequence[str], warn: Callable[[str], object]) -> Iterator[tuple[AnyModel, Counts]]:
        kinds = {action: self._box_kind(action) for action in actions}
        bodies = [action for action in actions if kinds[action] == "body" and not self.own_primer]
        boosted = [action for action in actions if action not in bodies]
        kind = kinds[boosted[0]] if boosted else "head"
        if any(kinds[action] != kind for action in boosted):
            raise InputError(f"{self.source}: a primer of your own finds heads or bodies; train the two kinds apart")
        # What is shipped for the boosted engine, and what photos hold, is framed on heads.
        on_heads = bool(boosted) and kind == "head"
        photos = self.photos if on_heads else []
        shipped = load_samples(store.SHIPPED_SAMPLES) if self.shipped and on_heads else Samples()
        known = {action: len(shipped.examples(action)) if action in boosted else 0 for action in actions}
        for action in actions:
            if known[action] + (labelled := len(self._events(action))) < FEWEST_EVENTS:
                raise InputError(
                    f"{self.source}: {action} has {labelled} labelled events, "
                    f"difficult ones apart, and training needs at least {FEWEST_EVENTS}"
                )
        videos = [_with_rejections(video) for video in self.labelled]
        times = [event_times(video) for video in videos]  # finds a missing video before any long work
        network = Network(self.weights) if self.verify else None
        people = PersonPrimer(self.weights) if bodies else None

        seed, progress = self.seed, self.progress
        with single_threaded_libraries():
            primer = load_primer(store.SHIPPED_PRIMER) if boosted else None
            if self.own_primer:
                primer = train_own_primer(videos, times, photos, kind, seed=seed, progress=progress)
            own = photo_samples(photos, primer, seed=seed, progress=progress) if primer else Samples()
            own.extend(
                [video_samples(videos, times, primer, warn, people, box_kind=kind, seed=seed, progress=progress)]
            )
            counts = {}
            for action in actions:
                read = len(own.examples(action)) + sum(m.action == action for m in own.moments)
                if known[action] + read < FEWEST_EVENTS:
                    raise InputError(f"{self.source}: only {read} {action} events lie in video that can be read")
                rejected = sum(e.action == rejection(action) and not e.difficult for v in videos for e in v.events)
                its_photos = sum(photo.action == action for photo in photos)
                counts[action] = Counts(min(read, len(self._events(action))), its_photos, known[action], rejected)
            models: list[AnyModel] = [*self._body_models(bodies, own, network)] if bodies else []
            if primer:
                models += self._boosted_models(boosted, shipped, own, primer, kind, network)
        return ((model, counts[model.action]) for model in models)

    def _boosted_models(
        self, actions: list[str], shipped: Samples, own: Samples, primer: Primer, kind: str, network: Network | None
    ) -> Iterator[Model]:
        directions = action_directions(actions, self.weights) if network else {}
        if network:
            own.looks = embedded(own.looks, network, seed=self.seed, progress=self.progress)

        def learn(action: str) -> Model:
            samples = Samples().extend([shipped if shipped.examples(action) else shipped.unchecked(), own])
            how = action, samples.judged_for(action), primer, directions.get(action)
            return train_action(*how, box_kind=kind, seed=self.seed, progress=self.progress)

        return map(learn, actions)

    def _body_models(self, actions: list[str], own: Samples, network: Network | None) -> list[BodyModel]:
        moments = with_vectors(own.moments, network, self.progress) if network else own.moments
        if self.shipped:
            moments = [*moments, *(m for m in load_background(store.SHIPPED_BODIES) if m.video not in own.videos)]
        directions = word_directions(actions, self.weights) if network else None
        return train_body_models(actions, moments, directions, seed=self.seed)

    def _events(self, action: str) -> list[Event]:
        return [e for video in self.labelled for e in video.events if e.action == action and not e.difficult]

    def _box_kind(self, action: str) -> str:
        events = self._events(action)
        for event in events:
            if event.box_kind != events[0].box_kind:
                raise InputError(f"{event.where}: has a {event.box_kind} box, unlike the {action} events before it")
        return events[0].box_kind if events else "head"


def _with_rejections(video: LabelledVideo) -> LabelledVideo:
    """Rejected hits are read like events, of an action that only the rejected one is told from."""
    rejected = [replace(event, action=rejection(event.action)) for event in video.rejected if not event.difficult]
    return replace(video, events=[*video.events, *rejected])
