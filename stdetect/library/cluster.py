"""Scan films on a Dask cluster, a reel to a task. The index of hits stays with whoever asks."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from math import ceil
from pathlib import Path
from threading import Lock
from typing import Any

from stdetect.errors import InputError
from stdetect.index.folder import Index
from stdetect.index.identity import bytes_digest, code_digest
from stdetect.library.runner import OnFilmProgress, Outcome, failure
from stdetect.models import AnyModel
from stdetect.parallel import ordered_map, single_threaded_libraries
from stdetect.scanning import parts
from stdetect.scanning.film import OnProgress, Scanner, Settings
from stdetect.scanning.findings import Findings
from stdetect.video.reader import Video
from stdetect.video.shots import Bookmark

_CONNECT_S = 10
_FEWEST_FILMS_AT_ONCE, _MOST_FILMS_AT_ONCE = 8, 256
_scanners: dict[tuple[object, ...], Scanner] = {}  # on a worker: the latest job's, with its networks loaded
_making = Lock()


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
        for path, future in [(path, self._submit(_survey, path.absolute())) for path in paths]:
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

    def _submit(self, task: Callable[..., Any], *arguments: object) -> Any:
        return self._client.submit(_checked, code_digest(), task, *arguments, pure=False)

    def _digest(self, path: Path) -> str:
        return self._submit(bytes_digest, path.absolute()).result()

    def _find(self, path: Path, models: Sequence[AnyModel], on_progress: OnProgress) -> list[Findings]:
        job = replace(self._settings, cache=False), [model.action for model in models], path.absolute()
        length_s, can_skip = self._surveys.get(path, (None, False))
        if can_skip and length_s and length_s > parts.REEL_S:
            reels = [self._submit(_one_reel, *job, reel) for reel in range(ceil(length_s / parts.REEL_S))]
            if found := _joined(reels, on_progress):
                return found
            self._client.cancel(reels)
        return self._submit(_whole_film, *job).result()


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


# What follows runs on the workers.


def _checked(code: str, task: Callable[..., Any], *arguments: object) -> Any:
    if code != code_digest():
        raise RuntimeError("a worker has another version of stdetect, PyAV or OpenCV than this machine")
    return task(*arguments)


def _survey(path: Path) -> tuple[float | None, bool]:
    with Video(path) as video:
        return video.promised_s, video.can_skip


def _prepared(settings: Settings, actions: Sequence[str]) -> tuple[Scanner, list[AnyModel]]:
    job = tuple(map(settings.question, settings.models))
    with _making:
        if job not in _scanners:
            _scanners.clear()
            _scanners[job] = Scanner(settings)
        return _scanners[job], [model for model in settings.models if model.action in actions]


def _one_reel(
    settings: Settings, actions: Sequence[str], path: Path, reel: int
) -> tuple[Bookmark, list[Findings]] | None:
    scanner, models = _prepared(settings, actions)
    with single_threaded_libraries():
        return scanner.one_reel(path, models, reel)


def _whole_film(settings: Settings, actions: Sequence[str], path: Path) -> list[Findings]:
    scanner, models = _prepared(settings, actions)
    with single_threaded_libraries():
        return list(scanner.whole_film(path, settings.film_index(None, path), models, lambda _: None))
