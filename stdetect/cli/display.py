"""Tables for the terminal. Results go to standard output, and everything else to the error stream."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from stdetect.scores import LIKELY, POSSIBLE

if TYPE_CHECKING:
    from stdetect.evaluation.scoring import Curve
    from stdetect.formats.hits import Hit


def note(text: str) -> None:
    print(text, file=sys.stderr)


def show_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        note(f"warning: {warning}")


def show_models(models: Mapping[str, Path]) -> None:
    for action, path in models.items():
        note(f"Model for {action}: {path}")


def time_code(seconds: float) -> str:
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    return f"{minutes // 60}:{minutes % 60:02}:{hundredths / 100:05.2f}"


def counted(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'s' * (number != 1)}"


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def show_hits(action: str, hits: Sequence[Hit], likely_events: int, *, name_videos: bool) -> None:
    print(f"\n{action}: {counted(likely_events, 'likely event')}")
    rows = [["#", "score", "verdict", "event", "start", "keyframe", "end", "length", "box", "video" * name_videos]]
    for rank, hit in enumerate(hits, 1):
        verdict = "likely" if hit.score >= LIKELY else "possible" if hit.score >= POSSIBLE else "unlikely"
        score = f"{int(hit.score * 100) / 100:.2f}"  # rounded down, to agree with the verdict
        times = [*map(time_code, (hit.start_s, hit.keyframe_s, hit.end_s)), f"{hit.end_s - hit.start_s:.1f} s"]
        box = "{:g},{:g} to {:g},{:g}".format(*hit.box) if hit.box else ""
        event = hit.event.removeprefix(f"{action}-")
        rows.append([str(rank), score, verdict, event, *times, box, printable(hit.video) * name_videos])
    if hits:
        show_table(rows, ">><>>>>><<")


def show_curves(curves: Mapping[str, Mapping[str, Curve]], top: int) -> None:
    rows = [["action", "measure", "events", "AP", f"precision@{top}", f"recall@{top}", "recall, all hits"]]
    for action, by_measure in curves.items():
        for measure, curve in by_measure.items():
            shares = (f"{share:.2f}" for share in (*curve.at(top), curve.at(len(curve.right))[1]))
            rows.append([action, measure, str(curve.events), f"{curve.average_precision:.3f}", *shares])
    if len(curves) > 1:
        for measure in next(iter(curves.values())):
            mean = fmean(by_measure[measure].average_precision for by_measure in curves.values())
            rows.append(["mean", measure, "", f"{mean:.3f}", "", "", ""])
    print()
    show_table(rows, "<<>>>>>")


def show_table(rows: list[list[str]], alignments: str) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (f"{cell:{side}{width}}" for cell, side, width in zip(row, alignments, widths, strict=True))
        print("  ".join(cells).rstrip())
