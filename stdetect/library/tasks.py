"""What runs on a cluster's workers."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from pathlib import Path
from threading import Event, Lock, Thread

from stdetect.errors import InputError
from stdetect.index.identity import bytes_digest, code_digest
from stdetect.library.runner import patience_for, stood_still
from stdetect.models import AnyModel
from stdetect.parallel import single_threaded_libraries
from stdetect.scanning.film import OnProgress, Scanner, Settings
from stdetect.scanning.findings import Findings
from stdetect.video.reader import Video
from stdetect.video.shots import Bookmark

_scanners: dict[tuple[object, ...], Scanner] = {}  # the latest job's, with its networks loaded
_making = Lock()


def watched[Result](code: str, task: Callable[..., Result], path: Path, *arguments: object) -> Result:
    """A thread cannot be killed, so one whose decoder hangs is left behind, and the worker goes on."""
    if code != code_digest():
        raise RuntimeError("a worker has another version of stdetect, PyAV or OpenCV than this machine")
    outcome: Future[Result] = Future()
    alive, patience_s = Event(), patience_for(path)

    def run() -> None:
        try:
            outcome.set_result(task(path, *arguments, lambda _: alive.set()))
        except BaseException as error:
            outcome.set_exception(error)

    with single_threaded_libraries():
        Thread(target=run, daemon=True).start()
        while not wait([outcome], patience_s).done:
            if not alive.is_set() and not _making.locked():  # downloading the networks may take any time
                raise InputError(f"{path}: {stood_still(patience_s)}")
            alive.clear()
    return outcome.result()


def survey(path: Path, _: OnProgress) -> tuple[float | None, bool]:
    with Video(path) as video:
        return video.promised_s, video.can_skip


def checksum(path: Path, _: OnProgress) -> str:
    return bytes_digest(path)


def one_reel(
    path: Path, settings: Settings, actions: Sequence[str], reel: int, on_progress: OnProgress
) -> tuple[Bookmark, list[Findings]] | None:
    scanner, models = _prepared(settings, actions)
    return scanner.one_reel(path, models, reel, on_progress)


def whole_film(path: Path, settings: Settings, actions: Sequence[str], on_progress: OnProgress) -> list[Findings]:
    scanner, models = _prepared(settings, actions)
    return list(scanner.whole_film(path, settings.film_index(None, path), models, on_progress))


def _prepared(settings: Settings, actions: Sequence[str]) -> tuple[Scanner, list[AnyModel]]:
    job = tuple(map(settings.question, settings.models))
    with _making:
        if job not in _scanners:
            _scanners.clear()
            _scanners[job] = Scanner(settings)
        return _scanners[job], [model for model in settings.models if model.action in actions]
