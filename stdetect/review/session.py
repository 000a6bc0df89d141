"""What the labelling page can see and do, apart from how it is served."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from stdetect.errors import InputError
from stdetect.formats.annotations import check_on_picture
from stdetect.formats.hits import Hit
from stdetect.formats.labels import Label, LabelFiles, Verdict, parse_label
from stdetect.formats.table import Row
from stdetect.review.films import Films
from stdetect.review.html import hit_data
from stdetect.review.verdicts import event_names, hit_name, label_span_s, settle

Json = dict[str, object]


class Session:
    """Films and hits are known by number. `action` and `box_kind` are what a new label starts with."""

    def __init__(self, films: Films, hits: Sequence[Hit], files: LabelFiles, action: str, box_kind: str) -> None:
        self.films, self.files = films, files
        self._hits = sorted(hits, key=Hit.rank)
        self._new_label = {"action": action, "box_kind": box_kind}
        self._hits_in: defaultdict[int, dict[int, Hit]] = defaultdict(dict)
        for number, hit in enumerate(self._hits):
            self._hits_in[self._film_of(hit)][number] = hit

    def prepare(self, *, progress: bool) -> None:
        """Do the slow work that the page would wait for, and report bad files before it opens."""
        first = self._film_of(self._hits[0]) if self._hits else 0
        self.films.prepare([first, *self.labels_by_film()], progress=progress)
        self.overview()

    def labels_by_film(self) -> defaultdict[int, list[Label]]:
        return self.films.sort_labels(self.files.labels())

    def overview(self) -> Json:
        self.files.refresh()
        labels, complete = self.labels_by_film(), self.files.complete_videos()
        films = [
            {"name": name, "complete": self.films.paths[film] in complete, **self._state(film, labels[film])}
            for film, name in enumerate(self.films.names())
        ]
        actions = {hit.action for hit in self._hits} | {label.event.action for label in self.files.labels()}
        return {
            "films": films,
            "hits": [hit_data(hit, self._film_of(hit)) for hit in self._hits],
            "actions": sorted(actions),
            "new_label": self._new_label,
            "path": str(self.files.path),
        }

    def details(self, number: int) -> Json:
        film = self.films[number]
        spans = {n: film.span(hit.start_s, hit.keyframe_s, hit.end_s) for n, hit in self._hits_in[number].items()}
        return {"size": film.size, "spans": spans}

    def save(self, film: int, verdict: Verdict, cells: Mapping[str, str], hit: int | None, replaces: str) -> Json:
        """`cells` are named and checked as the columns of events.csv are."""
        self.files.refresh()
        label = parse_label(Row("This label", dict(cells)), self.films.paths[film], verdict)
        check_on_picture(label.event.box, self.films[film].size, label.event.where)
        label_span_s(label, self.films[film])
        earlier = self._label(film, replaces) if replaces else None
        links = (earlier.from_hit, earlier.from_event) if earlier else self._links(film, hit)
        label = replace(label, note=label.note.strip(), from_hit=links[0], from_event=links[1])
        if not earlier or label.id != earlier.id:
            self.files.put(label, earlier)
        return self._changed(film)

    def remove(self, film: int, label_id: str) -> Json:
        self.files.refresh()
        label = self._label(film, label_id)
        self.files.put(replace(label, verdict="removed"), label)
        return self._changed(film)

    def undo(self) -> Json:
        if not (undone := self.files.undo()):
            raise InputError("There is nothing to undo.")
        gone, back = undone
        film = self.films.numbers[gone.video]
        hit = next((n for n, hit in self._hits_in[film].items() if hit_name(hit) == gone.from_hit), None)
        return self._changed(film) | {"hit": hit, "label": back.id if back else None, "frame": gone.event.keyframe}

    def _label(self, film: int, label_id: str) -> Label:
        if (label := self.files.find(label_id)).video != self.films.paths[film]:
            raise InputError("That label is in another film.")
        return label

    def _links(self, film: int, hit: int | None) -> tuple[str, str]:
        if hit is None:
            return "", ""
        if hit not in self._hits_in[film]:
            raise InputError("That hit is not in this film.")
        name = hit_name(self._hits[hit])
        if any(label.from_hit == name for label in self.labels_by_film()[film]):
            raise InputError("This hit was given a verdict in another page; reload this one.")
        return name, event_names(self._hits_in[film])[hit]

    def _changed(self, film: int) -> Json:
        return {"film": film, "state": self._state(film, self.labels_by_film()[film])}

    def _state(self, film: int, labels: Sequence[Label]) -> Json:
        settled = settle(self._hits_in[film], labels, self.films[film]) if labels else {}
        return {
            "labels": [_label_data(label) for label in labels],
            "settled": {hit: (label.id, is_own) for hit, (label, is_own) in settled.items()},
        }

    def _film_of(self, hit: Hit) -> int:
        return self.films.numbers[Path(hit.video)]


def _label_data(label: Label) -> Json:
    fields = ("action", "first_frame", "keyframe", "last_frame", "box_kind", "box", "difficult")
    data = {name: getattr(label.event, name) for name in fields}
    return data | {"id": label.id, "verdict": label.verdict, "torso": label.torso, "note": label.note}
