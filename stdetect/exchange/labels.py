"""Hits that someone has marked, and the details that travel with a hit through other tools."""

import re
from dataclasses import dataclass

import numpy as np

from stdetect.formats.annotations import BOX_KINDS, Box, action_name
from stdetect.formats.hits import Hit
from stdetect.formats.table import Row


@dataclass(frozen=True, slots=True)
class Label(Hit):
    """From a labelling tool, so it is kept whatever its score."""

    difficult: bool = False


def box_at(hit: Hit, time_s: float) -> Box | None:
    """Where the hit is at that time. Clips, CVAT and AVA all take their boxes from here."""
    x0, y0, x1, y1 = hit.boxes_at(np.array(time_s)).round(1).tolist()
    return (x0, y0, x1, y1) if len(hit.boxes) else hit.box


def is_difficult(hit: Hit) -> bool:
    return isinstance(hit, Label) and hit.difficult


def details(hit: Hit) -> dict[str, str]:
    difficult = str(is_difficult(hit)).lower()
    return {"score": f"{hit.score:.5g}", "event": hit.event, "box_kind": hit.box_kind, "difficult": difficult}


def label_with(
    row: Row, video: str, action: str, times: tuple[float, float, float], box: Box | None, box_kind: str | None
) -> Label:
    """`row` has whatever is left of `details`. `box_kind` stands in if it does not say."""
    kind = row.cells.get("box_kind", "").lower() or box_kind
    if box and kind not in BOX_KINDS:
        raise row.error(f"does not say what its box is around; give --box-kind {' or '.join(BOX_KINDS)}")
    score = row.number("score") if row.has("score") else 1.0
    start_s, keyframe_s, end_s = (round(float(time_s), 3) for time_s in times)
    event, difficult = row.cells.get("event", ""), row.flag("difficult", False)
    return Label(video, action, score, start_s, keyframe_s, end_s, box, event, kind or "head", difficult=difficult)


def action_called(label: str, where: str) -> str:
    """Other tools allow punctuation in a label, as in "run/jog"."""
    return action_name(re.sub(r"[!-,./:-@\[-^`{-~]", " ", label).strip(" _-")[:64], where)
