"""Progress bars, on the error stream so that results can be piped."""

import sys
from typing import Any

from tqdm import tqdm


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
