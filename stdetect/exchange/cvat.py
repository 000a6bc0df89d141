"""CVAT for video 1.1: a track of boxes for each hit."""

import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from stdetect.errors import InputError
from stdetect.exchange.events import frames_of
from stdetect.exchange.job import Job
from stdetect.exchange.labels import action_called, box_at, details, label_with
from stdetect.formats.annotations import BOX_KINDS
from stdetect.formats.documents import MOST_XML_MB, check_size, one_line, parse_xml, read_bytes, xml_text
from stdetect.formats.hits import Hit
from stdetect.formats.table import Row

_CORNERS = ("xtl", "ytl", "xbr", "ybr")
_KEY = "action_keyframe"  # CVAT's own "keyframe" is any frame at which a box was set
_ATTRIBUTES = {  # input type, and values with the default first
    _KEY: ("checkbox", ["false"]),
    "score": ("text", [""]),
    "event": ("text", [""]),
    "box_kind": ("select", list(BOX_KINDS)),
    "difficult": ("checkbox", ["false"]),
}


def write(hits: Sequence[Hit], job: Job) -> str:
    film = job.film(job.only_video(hits))
    hits = sorted(job.with_boxes(hits), key=lambda hit: hit.start_s)
    count = len(film.times) - 1
    root = _with(Element("annotations"), version="1.1")
    meta = SubElement(root, "meta")
    name = one_line(film.path.name)
    task = _with(SubElement(meta, "task"), name=name, size=count, mode="interpolation", overlap=0)
    _with(task, start_frame=0, stop_frame=count - 1)
    labels = SubElement(task, "labels")
    for action in sorted({hit.action for hit in hits}):
        attributes = SubElement(_with(SubElement(labels, "label"), name=action, type="rectangle"), "attributes")
        for key, (kind, values) in _ATTRIBUTES.items():
            attribute = _with(SubElement(attributes, "attribute"), name=key, mutable=key == _KEY, input_type=kind)
            _with(attribute, default_value=values[0], values="\n".join(values))
    # CVAT shows the stored pixels, without widening those of an anamorphic film.
    _with(SubElement(task, "original_size"), width=film.upright_size[0], height=film.upright_size[1])
    _with(task, source=name)
    scale = np.tile(np.divide(film.upright_size, film.shown_size), 2)

    for number, hit in enumerate(hits):
        track = SubElement(root, "track", id=str(number), label=hit.action, source="auto")
        first, keyframe, last = frames_of(hit, job)
        frames = range(first, min(last + 2, count))  # a box that is "outside" ends the track
        boxes = [box_at(hit, float(film.times[min(frame, last)])) for frame in frames]
        for index, (frame, box) in enumerate(zip(frames, boxes, strict=True)):
            # CVAT keeps only the boxes that are set, and moves evenly between them.
            moves = len(set(boxes[max(index - 1, 0) : index + 2])) > 1
            is_set = moves or frame in (first, keyframe, keyframe + 1, last, last + 1)
            flags = {"frame": frame, "keyframe": int(is_set), "outside": int(frame > last), "occluded": 0, "z_order": 0}
            corners = {key: f"{x:.2f}" for key, x in zip(_CORNERS, scale * box, strict=True)}
            shape = SubElement(track, "box", {key: str(flag) for key, flag in flags.items()} | corners)
            for key, text in ({_KEY: str(frame == keyframe).lower()} | details(hit)).items():
                SubElement(shape, "attribute", name=key).text = text
    return xml_text(root)


def _with(parent: Element, **children: object) -> Element:
    for tag, value in children.items():
        SubElement(parent, tag).text = str(value)
    return parent


def read(path: Path, job: Job) -> list[Hit]:
    root = parse_xml(_unzipped(path), path, "annotations", "a CVAT file")
    if root.find("image") is not None:
        raise job.error("is CVAT for images; export it as CVAT for video 1.1")
    if len(root.findall("meta/project/tasks/task")) > 1:
        raise job.error("holds several tasks; export each by itself")
    name = (root.findtext("meta//source") or "").strip()
    if not name and not job.video:
        raise job.error("does not name its film; give it with --video")
    video = job.place([name])[name]
    film = job.film(video)
    size = Row(f"{path}, original_size", {side.tag: side.text or "" for side in root.iterfind("meta//original_size/*")})
    drawn_size = (size.number("width"), size.number("height")) if size.cells else film.upright_size
    if min(drawn_size) <= 0 or abs(np.log(np.divide(*drawn_size) / np.divide(*film.upright_size))) > 0.4:
        raise job.error(
            "was drawn on {:g} x {:g} pixels, but its film has {} x {}".format(*drawn_size, *film.upright_size)
        )
    scale = np.tile(np.divide(film.shown_size, drawn_size), 2)

    labels: list[Hit] = []
    boxless = unkeyed = 0
    for track in root.iterfind("track"):
        where = f"{path}, track {one_line(track.get('id', ''))}"
        if not job.wants(action := action_called(track.get("label", ""), where)):
            continue
        boxless += track.find("box") is None
        for rows, last in _appearances(track, where):
            frames = [row.frame("frame") for row in rows]
            if last >= len(film.times) - 1:
                raise rows[-1].error(f"runs to frame {last}, but {film.path} ends at {len(film.times) - 2}")
            marked = [frame for frame, row in zip(frames, rows, strict=True) if row.flag(_KEY, False)]
            keyframe = marked[0] if marked else (frames[0] + last) // 2
            unkeyed += not marked
            corners = ([row.number(corner) for row in rows] for corner in _CORNERS)
            x0, y0, x1, y1 = (scale * [np.interp(keyframe, frames, xs) for xs in corners]).round(1).tolist()
            if x0 >= x1 or y0 >= y1:
                raise rows[0].error("the box is empty")
            times = film.times[frames[0]], film.times[keyframe], film.times[last + 1]
            labels.append(label_with(rows[0], video, action, times, (x0, y0, x1, y1), job.box_kind))
    if boxless:
        job.warnings.append(f"{boxless} tracks that are not rectangles were left out")
    if unkeyed:
        job.warnings.append(f"{unkeyed} tracks have no {_KEY} ticked, so their middle frame is the keyframe")
    return labels


def _appearances(track: Element, where: str) -> Iterator[tuple[list[Row], int]]:
    """The boxes of each stretch in which the track is not outside, and its last frame."""
    rows = [
        Row(where, {item.get("name", ""): (item.text or "").strip() for item in box.iterfind("attribute")} | box.attrib)
        for box in track.iterfind("box")
    ]
    visible: list[Row] = []
    for row in sorted(rows, key=lambda row: row.frame("frame")):
        if not row.flag("outside", False):
            visible.append(row)
        elif visible:
            yield visible, max(row.frame("frame") - 1, visible[-1].frame("frame"))
            visible = []
    if visible:
        yield visible, visible[-1].frame("frame")


def _unzipped(path: Path) -> bytes:
    """CVAT exports a zip file with the XML in it."""
    if path.suffix.lower() != ".zip":
        return read_bytes(path, MOST_XML_MB)
    try:
        with zipfile.ZipFile(path) as archive:
            found = [item for item in archive.infolist() if PurePosixPath(item.filename).name == "annotations.xml"]
            if len(found) != 1:
                raise InputError(f"{path}: holds {len(found)} files called annotations.xml, not one")
            check_size(path, found[0].file_size, MOST_XML_MB)
            with archive.open(found[0]) as file:
                return file.read(found[0].file_size)
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path}: cannot be unzipped ({getattr(error, 'strerror', None) or error})") from error
