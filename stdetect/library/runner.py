"""What a scan asks of whatever does the work, and the runner for a single film."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Protocol

from stdetect.errors import InputError
from stdetect.index.film import Answer
from stdetect.parallel import single_threaded_libraries
from stdetect.scanning.film import Scanner
from stdetect.video.reader import Video

Outcome = list[Answer] | InputError  # an answer for each model, or why there are none
OnFilmProgress = Callable[[Path, float], object]
# Without a sign of life, a film is given up. Its first reading, for the index, may take this long and more by size.
_SILENCE_S, _SLOWEST_BYTES_PER_S = 900, 5e6


class Runner(Protocol):
    problems: list[str]  # with the index, once the scan is over

    def lengths(self, paths: Sequence[Path]) -> list[float | None]:
        """Seconds, where a film says."""

    def scan(self, paths: Sequence[Path], on_progress: OnFilmProgress) -> Iterator[Outcome]:
        """In the order of the paths."""

    def close(self) -> None: ...


class Here:
    """Works in this process, and raises what goes wrong."""

    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self.problems: list[str] = []

    def lengths(self, paths: Sequence[Path]) -> list[float | None]:
        return list(map(length_of, paths))

    def scan(self, paths: Sequence[Path], on_progress: OnFilmProgress) -> Iterator[Outcome]:
        with single_threaded_libraries():
            for path in paths:
                yield self._scanner.scan(path, partial(on_progress, path))
        self.problems = self._scanner.index.finish() if self._scanner.index else []

    def close(self) -> None:
        pass


def length_of(path: Path) -> float | None:
    with Video(path) as video:
        return video.promised_s


def patience_for(path: Path) -> float:
    with suppress(OSError):
        return _SILENCE_S + int(path.stat().st_size / _SLOWEST_BYTES_PER_S)
    return _SILENCE_S


def stood_still(patience_s: float) -> str:
    return f"its scan stood still for {patience_s / 60:.0f} minutes"


def failure(path: Path, error: Exception) -> InputError:
    """Whatever goes wrong with one film of many becomes a line about that film."""
    if isinstance(error, InputError):
        return error
    return InputError(f"{path}: could not be scanned ({type(error).__name__}: {' '.join(str(error).split())})")
