"""Scan films in a second process, which is replaced when a decoder crashes it or hangs."""

import signal
from collections.abc import Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from loky.backend import get_context

from stdetect.errors import InputError
from stdetect.library.runner import Here, OnFilmProgress, Outcome, failure, length_of, patience_for, stood_still
from stdetect.scanning.film import Scanner, Settings


class Apart:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._worker: tuple[Any, Connection] | None = None
        self.problems: list[str] = []

    def lengths(self, paths: Sequence[Path]) -> list[float | None]:
        lengths = (self._ask("length", path, lambda *_: None) for path in paths)
        return [None if isinstance(length, InputError) else length for length in lengths]

    def scan(self, paths: Sequence[Path], on_progress: OnFilmProgress) -> Iterator[Outcome]:
        return (self._ask("scan", path, on_progress) for path in paths)

    def close(self) -> None:
        if self._worker:
            process, pipe = self._worker
            self._worker = None
            process.terminate()
            process.join()
            pipe.close()

    def _ask(self, job: str, path: Path, on_progress: OnFilmProgress) -> Any:
        process, pipe = self._worker = self._worker or self._start()
        patience_s = patience_for(path)
        try:
            pipe.send((job, path))
            while pipe.poll(patience_s):
                kind, value = pipe.recv()
                if kind == "done":
                    return value
                if kind == "progress":
                    on_progress(path, value)
                else:
                    self.problems = self.problems or value
            cause = stood_still(patience_s)
        except EOFError, OSError:
            process.join()
            cause = f"its scan crashed (exit status {process.exitcode})"
        self.close()
        return InputError(f"{path}: {cause}")

    def _start(self) -> tuple[Any, Connection]:
        context = get_context("loky")  # unlike the standard ones, it neither forks threads nor reruns a user's script
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(self._settings, theirs), daemon=True)
        process.start()
        theirs.close()
        return process, ours


def _serve(settings: Settings, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends this process
    runner = Here(Scanner(settings))
    with suppress(EOFError, ConnectionError):  # the parent is gone
        while True:
            job, path = pipe.recv()
            try:
                if job == "length":
                    result: Any = length_of(path)
                else:
                    (result,) = runner.scan([path], lambda _, time_s: pipe.send(("progress", time_s)))
                    pipe.send(("problems", runner.problems))
            except Exception as error:
                result = failure(path, error)
            pipe.send(("done", result))
