"""Progress bars, on the error stream so that results can be piped."""

import sys
from collections.abc import Sequence
from pathlib import Path
from threading import Lock, RLock
from typing import Any

from tqdm import tqdm

tqdm.set_lock(RLock())  # its own is a semaphore between processes, which is reported as leaked after an error


def progress_bar(label: str, total: float | None, unit: str, shown: bool) -> tqdm:
    counts = "{n:.0f}/{total:.0f} {unit} [{elapsed}<{remaining}{postfix}]"
    return tqdm(
        desc=label,
        total=total,
        unit=unit,
        bar_format="{l_bar}{bar}| " + counts if total else "{desc}: {n:.0f} {unit} [{elapsed}]",
        **bar_style(shown and total != 0),
    )


def bar_style(shown: bool) -> dict[str, Any]:
    return {
        "disable": not shown,
        "miniters": 0,
        "mininterval": 0.2 if sys.stderr.isatty() else 10,
    }  # logs need few lines


class FilmsProgress:
    """One bar over the seconds of several films, which any thread may move. A film of unknown length adds none."""

    def __init__(self, paths: Sequence[Path], lengths: Sequence[float | None], shown: bool) -> None:
        self._lengths = {path: length or 0 for path, length in zip(paths, lengths, strict=True)}
        self._reached = dict.fromkeys(paths, 0.0)
        self._finished, self._moving = 0, Lock()
        self._bar = progress_bar("Scanning", sum(self._lengths.values()) or None, "s of film", shown)

    def reach(self, path: Path, time_s: float) -> None:
        with self._moving:
            step = max((min(time_s, self._lengths[path]) if self._bar.total else time_s) - self._reached[path], 0)
            self._reached[path] += step
            self._bar.update(min(step, (self._bar.total or float("inf")) - self._bar.n))

    def finish(self, path: Path) -> None:
        self._finished += 1
        if len(self._lengths) > 1:
            self._bar.set_postfix_str(f"{self._finished}/{len(self._lengths)} films", refresh=False)
        self.reach(path, self._lengths[path])

    def close(self) -> None:
        self._bar.close()
