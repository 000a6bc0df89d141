"""What the readers and writers of one run share: the user's choices, the films, and the warnings."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from stdetect.errors import InputError
from stdetect.formats.hits import Hit
from stdetect.index.timing import listing_of
from stdetect.video.clip_film import Film
from stdetect.video.finding import find_film


@dataclass
class Job:
    source: Path | None  # None for hits given in Python
    output: Path
    video: Path | None = None
    videos: Path | None = None
    actions: Sequence[str] = ()
    handles_s: float = 0
    box_kind: str | None = None
    ava_labels: Path | None = None
    rate: float | None = None
    drop_frame: bool | None = None
    warnings: list[str] = field(default_factory=list)
    _films: dict[str, Film] = field(default_factory=dict)

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.source or 'the hits'}: {cause}")

    def check_free(self, path: Path, overwrite: bool) -> None:
        """What is there may be someone's work, such as labels corrected by hand."""
        if not path.exists():
            return
        source = self.source / "events.csv" if self.source and self.source.is_dir() else self.source
        inputs = [source, *(film.path for film in self._films.values())]
        if any(other and other.exists() and path.samefile(other) for other in inputs):
            raise InputError(f"{path}: is being read, so it cannot be written")
        if not overwrite:
            raise InputError(f"{path}: already exists; --overwrite replaces it")

    def wants(self, action: str) -> bool:
        return not self.actions or action in self.actions

    def film(self, video: str) -> Film:
        if video not in self._films:
            if not os.path.exists(video):  # noqa: PTH110 - Path.exists raises for a name that is too long
                raise self.error(
                    f"cannot find its film {video!r}; name the folder with --videos, or the film with --video"
                )
            self._films[video] = Film(Path(video), listing_of)
        return self._films[video]

    def place(self, names: Iterable[str]) -> dict[str, str]:
        """Where the films are that the source has these names for, leaving out all but `video` if that is given."""
        names = list(dict.fromkeys(names))
        if self.video is None:
            places = {name: find_film(name, self.source, self.videos) for name in names}
            self._check_apart(places)
            return {name: _from_here(place) if place else name for name, place in places.items()}
        if not self.video.is_file():
            raise InputError(f"{self.video}: no such file")
        alike = [name for name in names if self.video.stem in (Path(name).stem, Path(name).name)]
        if len(alike) > 1:
            alike = [name for name in alike if self._is_video(name)]
        if not alike and len(names) > 1:
            raise self.error(f"none of its {len(names)} films is {self.video}")
        if not alike and any(names):
            self.warnings.append(f"{self.video} was taken for the film called {names[0]!r}")
        return dict.fromkeys(alike or names, str(self.video))

    def only_video(self, hits: Sequence[Hit]) -> str:
        first, *others = dict.fromkeys(hit.video for hit in hits)
        if others:
            raise InputError(f"{self.output}: is for one film, and there are {len(others) + 1}; pick one with --video")
        return first

    def with_boxes(self, hits: Sequence[Hit]) -> list[Hit]:
        if not (boxed := [hit for hit in hits if hit.box]):
            raise self.error(f"has no boxes, which {self.output.name} needs; draw them with `stdetect review`")
        if len(boxed) < len(hits):
            self.warnings.append(f"{len(hits) - len(boxed)} without a box were left out")
        return boxed

    def _is_video(self, name: str) -> bool:
        place = find_film(name, self.source, self.videos)
        return bool(place and self.video and place.samefile(self.video))

    def _check_apart(self, places: dict[str, Path | None]) -> None:
        """Films are also looked for by bare name, which must not make a/take.mp4 and b/take.mp4 one."""
        names: dict[Path, str] = {}
        for name, place in places.items():
            if place and not os.path.exists(name) and names.setdefault(place, name) != name:  # noqa: PTH110
                raise self.error(f"{names[place]} and {name} could both be {place}; keep them in their folders")


def _from_here(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
