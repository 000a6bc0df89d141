"""Put a page together as one file. Data goes in as JSON, and the scripts only ever show it as text."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from stdetect.formats.hits import Hit

_STATIC = Path(__file__).with_name("static")
_TEMPLATES = Environment(loader=FileSystemLoader(_STATIC), autoescape=True, undefined=StrictUndefined)


def render(name: str, scripts: Sequence[str], data: Mapping[str, object], *, has_server: bool) -> str:
    """The page's policy lets only its own script and style run, and lets it reach nothing but its own server."""
    script = "\n".join((_STATIC / f"{part}.js").read_text("utf-8") for part in ("shared", *scripts))
    style = "\n".join((_STATIC / f"{part}.css").read_text("utf-8") for part in ("shared", name))
    policy = f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; img-src data:; "
    policy += "base-uri 'none'; form-action 'none'" + "; connect-src 'self'" * has_server
    return _TEMPLATES.get_template(f"{name}.html").render(policy=policy, script=script, style=style, data=data)


def hit_data(hit: Hit, film: int) -> dict[str, object]:
    """A hit as both pages know it. `drawBox` in shared.js is what draws it."""
    fields = ("action", "score", "start_s", "keyframe_s", "end_s", "box", "box_kind", "event")
    boxes = [[round(time_s, 3), *map(round, box)] for time_s, *box in hit.boxes[::3].tolist()]
    return {"film": film, "boxes": boxes, **{name: getattr(hit, name) for name in fields}}


def jpeg(picture: np.ndarray, quality: int) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
