"""Count the events of one film, with what someone confirmed kept apart from what nobody has looked at."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from stdetect.formats.hits import Hit
from stdetect.formats.labels import Label
from stdetect.review.verdicts import event_names, label_span_s, settle
from stdetect.video.seeking import SeekableFilm


@dataclass(frozen=True)
class Tally:
    """One action in one film. Counts are of events, and seconds in which several overlap count once."""

    video: str
    action: str
    film_s: float
    confirmed: int
    confirmed_s: float
    confirmed_per_hour: float
    unreviewed: int
    unreviewed_s: float
    unreviewed_per_hour: float
    rejected: int  # hits, not events
    weaker: int  # unreviewed hits that were left out for their score


def tally(
    name: str,
    film: SeekableFilm,
    hits: Sequence[Hit],
    labels: Sequence[Label],
    actions: Iterable[str],
    min_score: float,
) -> Iterator[Tally]:
    ranked = dict(enumerate(sorted(hits, key=Hit.rank)))
    settled, events = settle(ranked, labels, film), event_names(ranked)
    confirmed_events = {events[number] for number, (label, _) in settled.items() if label.verdict == "confirmed"}
    hours = film.duration_s / 3600
    for action in actions:
        its_labels = [label for label in labels if label.event.action == action]
        confirmed = [label for label in its_labels if label.verdict == "confirmed"]
        waiting = {number: hit for number, hit in ranked.items() if hit.action == action and number not in settled}
        strong = {number: hit for number, hit in waiting.items() if hit.score >= min_score}
        confirmed_count = len({label.from_event or label.id for label in confirmed})
        unreviewed_count = len({events[number] for number in strong} - confirmed_events)
        confirmed_spans = [label_span_s(label, film) for label in confirmed]
        yield Tally(
            name,
            action,
            round(film.duration_s, 3),
            confirmed_count,
            covered_s(confirmed_spans),
            confirmed_count / hours,
            unreviewed_count,
            covered_s((hit.start_s, hit.end_s) for hit in strong.values()),
            unreviewed_count / hours,
            len(its_labels) - len(confirmed),
            len(waiting) - len(strong),
        )


def covered_s(spans: Iterable[tuple[float, float]]) -> float:
    total_s, reached_s = 0.0, 0.0
    for start_s, end_s in sorted(spans):
        total_s += max(end_s - max(start_s, reached_s), 0)
        reached_s = max(reached_s, end_s)
    return round(total_s, 3)
