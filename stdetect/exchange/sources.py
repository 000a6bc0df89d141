"""Read hits or labels from any file that we know, and choose among them."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from stdetect.errors import InputError
from stdetect.exchange import ava, cvat, elan, events
from stdetect.exchange.job import Job
from stdetect.exchange.spans import choose
from stdetect.formats.annotations import action_name
from stdetect.formats.hits import Hit, read_hits
from stdetect.scores import LIKELY

_LONGEST_S = 100 * 3600


def chosen_hits(job: Job, given: Iterable[Hit], top: int | None, min_score: float | None) -> tuple[list[Hit], int]:
    """The chosen hits of the job's source, or of those given, and how many scored too low."""
    if top is not None and top < 1:
        raise InputError(f"top must be at least 1, not {top}")
    if min_score is not None and not 0 <= min_score <= 1:
        raise InputError(f"the least score is a probability, from 0 to 1, not {min_score:g}")
    if not 0 <= job.handles_s <= 3600:
        raise InputError(f"handles are from 0 to 3600 seconds, not {job.handles_s:g}")
    hits = _reader(job.source)(job.source, job) if job.source else _placed(list(given), job)
    if not (hits := [hit for hit in hits if job.wants(hit.action)]):
        raise job.error(f"has nothing of {' or '.join(job.actions) or 'any action'}")
    for hit in hits:
        if not (hit.start_s <= hit.end_s and 0 <= hit.end_s <= _LONGEST_S and math.isfinite(hit.start_s)):
            raise job.error(f"{hit.start_s:g} s to {hit.end_s:g} s is no time in a film")
    if not (chosen := choose(hits, top, min_score)):
        least, best = LIKELY if min_score is None else min_score, max(hit.score for hit in hits)
        raise job.error(f"no hit scores {least:g} or more, the best {best:.3g}; give --top or a lower --min-score")
    return chosen, len(hits) - len(chosen)


def _reader(path: Path) -> Callable[[Path, Job], list[Hit]]:
    suffix = path.suffix.lower()
    if path.is_dir():
        return events.read
    if suffix in (".xml", ".zip"):
        return cvat.read
    if suffix == ".eaf":
        return elan.read
    if suffix == ".json":
        return _read_hits
    if suffix not in (".csv", ".tsv", ".txt"):
        raise InputError(f"{path}: is not a kind of file that can be read: .csv, .json, .xml, .zip or .eaf")
    lines = _first_lines(path)
    if any(re.search(r"(?i)first[\s_-]frame", line) for line in lines):
        return events.read
    is_hits = any(re.search(r"(?i)keyframe[\s_-]s", line) for line in lines)
    return ava.read if not is_hits and any(map(ava.separator_of, lines)) else _read_hits


def _first_lines(path: Path) -> list[str]:
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(2**16).splitlines()[:30]
    except OSError:
        return []  # the reader says why


def _read_hits(path: Path, job: Job) -> list[Hit]:
    return _placed(read_hits(path), job)


def _placed(hits: list[Hit], job: Job) -> list[Hit]:
    places = job.place(hit.video for hit in hits)
    names = {name: action_name(name) for name in {hit.action for hit in hits}}
    return [replace(hit, video=places[hit.video], action=names[hit.action]) for hit in hits if hit.video in places]
