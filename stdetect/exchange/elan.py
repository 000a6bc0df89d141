"""ELAN's EAF 3.0: a tier for each action, with a hit's details on dependent tiers."""

import mimetypes
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from urllib.parse import quote, unquote
from xml.etree.ElementTree import Element, SubElement

from stdetect.errors import InputError
from stdetect.exchange.job import Job
from stdetect.exchange.labels import details, label_with
from stdetect.exchange.spans import lanes, milliseconds
from stdetect.formats.annotations import action_name
from stdetect.formats.documents import MOST_XML_MB, one_line, parse_xml, read_bytes, xml_text
from stdetect.formats.hits import Hit
from stdetect.formats.table import Row
from stdetect.video.finding import find_film, relative_path

_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
_ONE_TO_ONE = "Symbolic_Association"


def write(hits: Sequence[Hit], job: Job) -> str:
    video = Path(job.only_video(hits))
    date = datetime.now(UTC).isoformat(timespec="seconds")
    root = Element("ANNOTATION_DOCUMENT", _SCHEMA, AUTHOR="stdetect", DATE=date, FORMAT="3.0", VERSION="3.0")
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    relative = quote(relative_path(video, job.output.parent), errors="surrogateescape")
    SubElement(
        header,
        "MEDIA_DESCRIPTOR",
        MEDIA_URL=video.absolute().as_uri(),
        MIME_TYPE=mimetypes.guess_type(f"film{video.suffix}")[0] or "video/*",
        RELATIVE_MEDIA_URL=relative if relative.startswith("../") else f"./{relative}",
    )
    order = SubElement(root, "TIME_ORDER")
    slots: list[tuple[int, Element, str]] = []  # a time, and the attribute that will refer to it
    ids = (f"a{number}" for number in count(1))

    for name, lane in _tiers(hits):
        tier = SubElement(root, "TIER", LINGUISTIC_TYPE_REF="action", TIER_ID=name)
        children: dict[str, Element] = {}
        for hit in lane:
            parent = _annotation(tier, "ALIGNABLE_ANNOTATION", hit.action, ANNOTATION_ID=(parent_id := next(ids)))
            slots += [(time, parent, f"TIME_SLOT_REF{n}") for n, time in enumerate(milliseconds(hit), 1)]
            box = " ".join(f"{x:g}" for x in hit.box or ())
            for key, text in ({"keyframe_s": f"{hit.keyframe_s:.3f}", "box": box} | details(hit)).items():
                if key not in children:
                    children[key] = SubElement(
                        root, "TIER", LINGUISTIC_TYPE_REF="detail", PARENT_REF=name, TIER_ID=f"{key}@{name}"
                    )
                _annotation(children[key], "REF_ANNOTATION", text, ANNOTATION_ID=next(ids), ANNOTATION_REF=parent_id)

    for number, (time, annotation, attribute) in enumerate(sorted(slots, key=lambda slot: slot[0]), 1):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}", TIME_VALUE=str(time))
        annotation.set(attribute, f"ts{number}")
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(int(next(ids)[1:]) - 1)
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="action", TIME_ALIGNABLE="true")
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="detail", TIME_ALIGNABLE="false", CONSTRAINTS=_ONE_TO_ONE)
    SubElement(root, "CONSTRAINT", STEREOTYPE=_ONE_TO_ONE, DESCRIPTION="1-1 association with a parent annotation")
    return xml_text(root)


def _tiers(hits: Sequence[Hit]) -> Iterator[tuple[str, list[Hit]]]:
    """Annotations on one tier may not overlap, so two who drink at once need two."""
    for action in sorted({hit.action for hit in hits}):
        for number, lane in enumerate(lanes(hit for hit in hits if hit.action == action), 1):
            yield action if number == 1 else f"{action} ({number})", lane


def _annotation(tier: Element, tag: str, text: str, **attributes: str) -> Element:
    annotation = SubElement(SubElement(tier, "ANNOTATION"), tag, attributes)
    SubElement(annotation, "ANNOTATION_VALUE").text = text
    return annotation


def read(path: Path, job: Job) -> list[Hit]:
    root = parse_xml(read_bytes(path, MOST_XML_MB), path, "ANNOTATION_DOCUMENT", "an ELAN file")
    if any(header.get("TIME_UNITS", "milliseconds") != "milliseconds" for header in root.iterfind("HEADER")):
        raise job.error("counts time in frames; save it again with ELAN")
    video, origin_ms = _media(root, path, job)
    slots = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE", "") for slot in root.iterfind("TIME_ORDER/TIME_SLOT")}
    extras: defaultdict[str | None, dict[str, str]] = defaultdict(dict)
    for tier in root.iterfind("TIER"):
        key, at, _ = tier.get("TIER_ID", "").partition("@")
        for annotation in tier.iterfind("ANNOTATION/REF_ANNOTATION") if at else ():
            extras[annotation.get("ANNOTATION_REF")][key] = _value(annotation)

    labels: list[Hit] = []
    others = 0
    for tier in root.iterfind("TIER"):
        name = tier.get("TIER_ID", "")
        for annotation in tier.iterfind("ANNOTATION/ALIGNABLE_ANNOTATION"):
            ends = {end: slots.get(annotation.get(f"TIME_SLOT_REF{n}"), "") for n, end in ((1, "start"), (2, "end"))}
            action = _action(_value(annotation) or name.partition(" (")[0])
            if not action or not all(ends.values()):
                others += not job.actions or action in job.actions
            elif job.wants(action):
                number = annotation.get("ANNOTATION_ID", "")
                row = Row(one_line(f"{path}, tier {name}, annotation {number}"), extras[number] | ends)
                labels.append(_label(row, video, action, origin_ms, job))
    if others:
        job.warnings.append(f"{others} annotations that name no action, or have no time of their own, were left out")
    return labels


def _label(row: Row, video: str, action: str, origin_ms: float, job: Job) -> Hit:
    start_s, end_s = ((row.number(end) + origin_ms) / 1000 for end in ("start", "end"))
    keyframe_s = row.number("keyframe_s") if row.has("keyframe_s") else (start_s + end_s) / 2
    corners = dict(zip(("x0", "y0", "x1", "y1"), row.cells.get("box", "").split(), strict=False))
    box = Row(row.where, corners).box("") if corners else None
    if not start_s <= keyframe_s <= end_s:  # it was moved in ELAN, away from the moment that the box belongs to
        keyframe_s, box = (start_s + end_s) / 2, None
    return label_with(row, video, action, (start_s, keyframe_s, end_s), box, job.box_kind)


def _value(annotation: Element) -> str:
    return (annotation.findtext("ANNOTATION_VALUE") or "").strip()


def _action(text: str) -> str | None:
    try:
        return action_name(text)
    except InputError:
        return None  # speech, or a note


def _media(root: Element, path: Path, job: Job) -> tuple[str, float]:
    """The film, and the time in it at which ELAN's clock starts."""
    linked = [item.attrib for item in root.iterfind("HEADER/MEDIA_DESCRIPTOR")]
    films = [item for item in linked if not item.get("MIME_TYPE", "").startswith("audio")]
    if not films and not job.video:
        raise job.error("does not name its film; give it with --video")
    named = [item for item in films if job.video and Path(_path_in(item, "MEDIA_URL")).name == job.video.name]
    media = (named or films or [{}])[0]
    name = _path_in(media, "MEDIA_URL")
    if relative := _path_in(media, "RELATIVE_MEDIA_URL"):
        beside = str((path.parent / relative).absolute())
        name = beside if not name or find_film(beside, None, None) else name
    origin = Row(str(path), media)
    return job.place([name])[name], origin.number("TIME_ORIGIN") if origin.has("TIME_ORIGIN") else 0


def _path_in(media: dict[str, str], attribute: str) -> str:
    """ELAN itself leaves spaces and other characters unescaped, so this is not quite a URL."""
    text = unquote(media.get(attribute, ""), errors="surrogateescape").replace("\\", "/").replace("\0", "")
    return text.removeprefix("file://").removeprefix("file:")
