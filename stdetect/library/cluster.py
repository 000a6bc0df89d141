"""Scan films on a Dask cluster, a reel to a task. The index of hits stays with whoever asks."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from math import ceil
from pathlib import Path
from typing import Any

from stdetect.errors import InputError
from stdetect.index.folder import Index
from stdetect.index.identity import code_digest
from stdetect.library import tasks
from stdetect.library.runner import OnFilmProgress, Outcome, failure
from stdetect.models import AnyModel
from stdetect.parallel import ordered_map
from stdetect.scanning import parts
from stdetect.scanning.film import OnProgress, Settings
from stdetect.scanning.findings import Findings

_CONNECT_S = 10
_FEWEST_FILMS_AT_ONCE, _MOST_FILMS_AT_ONCE = 8, 256


class Cluster:
    def __init__(self, address: str, settings: Settings) -> None:
        try:
            import distributed
        except ImportError as error:
            raise InputError('--scheduler needs the cluster extra, as in pip install ".[cluster]"') from error
        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # what matters is raised
        self._address, self._settings = address, settings
        self._index = Index() if settings.cache else None
        self._surveys: dict[Path, tuple[float | None, bool]] = {}
        self.problems: list[str] = []
        try:
            self._client = distributed.Client(address, timeout=_CONNECT_S, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(f"{address}: no Dask scheduler answers there ({' '.join(str(error).split())})") from error
        self._killed = distributed.KilledWorker

    def lengths(self, paths: Sequence[Path]) -> list[float | None]:
        for path, future in [(path, self._submit(tasks.survey, path)) for path in paths]:
            try:
                self._surveys[path] = future.result()
            except Exception:  # it goes wrong again, and is reported, when the film is scanned
                self._check_connection()
        return [self._surveys.get(path, (None,))[0] for path in paths]

    def scan(self, paths: Sequence[Path], on_progress: OnFilmProgress) -> Iterator[Outcome]:
        def outcome(path: Path) -> Outcome:
            try:
                film = self._settings.film_index(self._index, path, self._digest)
                return self._settings.answers(film, lambda ms: self._find(path, ms, lambda s: on_progress(path, s)))
            except self._killed:
                return InputError(f"{path}: its scan crashed one worker after another")
            except Exception as error:
                self._check_connection()
                return failure(path, error)

        at_once = min(max(sum(self._client.nthreads().values()), _FEWEST_FILMS_AT_ONCE), _MOST_FILMS_AT_ONCE)
        yield from ordered_map(outcome, paths, workers=at_once)
        self.problems = self._index.finish() if self._index else []

    def close(self) -> None:
        self._client.close()

    def _check_connection(self) -> None:
        if self._client.status != "running":
            raise InputError(f"{self._address}: the scheduler has gone; a rerun skips the films that are done")

    def _submit(self, task: Callable[..., Any], path: Path, *arguments: object) -> Any:
        return self._client.submit(tasks.watched, code_digest(), task, path.absolute(), *arguments, pure=False)

    def _digest(self, path: Path) -> str:
        return self._submit(tasks.checksum, path).result()

    def _find(self, path: Path, models: Sequence[AnyModel], on_progress: OnProgress) -> list[Findings]:
        job = path, replace(self._settings, cache=False), [model.action for model in models]
        length_s, can_skip = self._surveys.get(path, (None, False))
        if can_skip and length_s and length_s > parts.REEL_S:
            reels = [self._submit(tasks.one_reel, *job, reel) for reel in range(ceil(length_s / parts.REEL_S))]
            if found := _joined(reels, on_progress):
                return found
            self._client.cancel(reels)
        return self._submit(tasks.whole_film, *job).result()


def _joined(reels: Sequence[Any], on_progress: OnProgress) -> list[Findings] | None:
    """None unless each reel starts on the very frame at which the one before ends, and none is damaged."""
    found: list[Findings] = []
    reel, expected = 0, None
    while reel < len(reels) and (scanned := reels[reel].result()):
        start, its = scanned
        expected = expected or start
        if start._replace(shot=expected.shot) != expected or not its[-1].sound:
            return None
        found += [findings.with_shots_later(expected.shot - start.shot) for findings in its]
        reel, expected = found[-1].next_reel, found[-1].next
        on_progress(found[-1].end_s)
        if expected is None:
            return found
    return None
