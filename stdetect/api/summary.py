"""Count each action in each film."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import astuple, fields
from os import PathLike
from pathlib import Path

from stdetect.api import AnyPath, optional_path
from stdetect.errors import InputError
from stdetect.formats.annotations import DEFAULT_PATH, action_names
from stdetect.formats.files import atomic_write, check_writable
from stdetect.formats.hits import Hit
from stdetect.formats.labels import LabelFiles
from stdetect.formats.sheet import as_text
from stdetect.formats.table import csv_text, read_text
from stdetect.progress import progress_bar
from stdetect.review.films import Films, load_hits
from stdetect.review.tally import Tally, tally
from stdetect.scores import LIKELY


def summary(
    hits: AnyPath | Iterable[Hit] | None = None,
    *,
    annotations: AnyPath | None = None,
    videos: AnyPath | None = None,
    actions: str | Iterable[str] = (),
    min_score: float = LIKELY,
    output: AnyPath | None = None,
    progress: bool = False,
) -> list[Tally]:
    """Events, seconds on screen and events per hour, by film and action: confirmed, and unreviewed.

    The films are those of `hits`, a file or a list, and without it those of `annotations`, which are by default in
    annotations/ if that exists. Unreviewed hits count from `min_score` up. `videos` is as for `review_hits`, and
    `output` is a .csv file to write.
    """
    files = LabelFiles(Path(annotations or DEFAULT_PATH), optional_path(videos))
    if (annotations is not None or hits is None) and not files.path.exists():
        raise InputError(f"{files.path}: no such file")
    if output is not None:
        _check_output(Path(output))
    hits_in = defaultdict(list)
    for hit in [] if hits is None else load_hits(hits, optional_path(videos)):
        hits_in[Path(hit.video)].append(hit)
    labelled = {label.video for label in files.labels()} | files.complete_videos()
    films = Films(sorted(labelled if hits is None else hits_in))
    if not films.paths:
        source = files.path if hits is None else hits if isinstance(hits, str | PathLike) else "the hits"
        raise InputError(f"{source}: there is nothing to count")
    labels_in = films.sort_labels(files.labels())

    seen = {hit.action for path in films.paths for hit in hits_in[path]}
    seen |= {label.event.action for labels in labels_in.values() for label in labels}
    names = action_names(actions) or sorted(seen)
    tallies: list[Tally] = []
    with progress_bar("Counting", len(films.paths), "films", progress) as bar:
        for number, (path, name) in enumerate(zip(films.paths, films.names(), strict=True)):
            tallies += tally(name, films.open(number), hits_in[path], labels_in[number], names, min_score)
            bar.update()
    if output is not None:
        _write(tallies, Path(output))
    return tallies


def _check_output(path: Path) -> None:
    """Hits and labels are .csv files too, and one slip of the hand would replace them."""
    check_writable(path, ".csv")
    if path.exists() and (text := read_text(path)) and "confirmed_per_hour" not in text:
        raise InputError(f"{path}: exists and is not a summary; choose another name")


def _write(tallies: Sequence[Tally], path: Path) -> None:
    rows = [
        [as_text(value) if isinstance(value, str) else round(value, 3) for value in astuple(row)] for row in tallies
    ]
    with atomic_write(path) as file:
        file.write(csv_text([[field.name for field in fields(Tally)], *rows]).encode("utf-8", "backslashreplace"))
