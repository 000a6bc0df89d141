"""Read a screenplay, as plain text, Fountain or Final Draft, into speeches and stage directions."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from pathlib import Path
from typing import Literal, NamedTuple

from stdetect.errors import InputError
from stdetect.formats.documents import parse_xml, read_bytes
from stdetect.screenplay.text import MOST_MB, read_plain_text, words

_Kind = Literal["heading", "direction", "speech", "break"]
_HEADING = re.compile(r"(?i)(?:\d+\w?\.?\s+)?(?:int|ext|est|i/e)[./ ]|\.[^\W_]")
_PAGE_FURNITURE = re.compile(r"(?i:\d+\w?\.?|\(more\)|[\d\s]*\(?continued\)?:?[\s\d()]*)|={3,}")
_NOT_ON_SCREEN = re.compile(r"[#=]|[^a-z]* TO:$|FADE (?:IN|OUT)\b|>[^<]*$")  # outline, and transitions
_COMMENT = re.compile(r"/\*(?:(?!/\*).)*?\*/|\[\[(?:(?!\[\[).)*?\]\]", re.DOTALL)
_TITLE_PAGE = re.compile(r"(?i)\s*(?:title|credit|authors?|source|draft date):.*(?:\n.+)*")
_ONE_LINE_SPEECH = re.compile(r"([^:(]{1,30})(\([^()]*\))?\s*:\s+(\S.*)")
_FINAL_DRAFT: dict[str, _Kind] = {
    "Scene Heading": "heading",
    "Action": "direction",
    "General": "direction",
    "Shot": "direction",
    "Dialogue": "speech",
    "Parenthetical": "speech",
}


class Passage(NamedTuple):
    """A speech, or one sentence of a stage direction."""

    scene: int
    is_speech: bool
    text: str
    words: list[str]


def read_script(path: Path) -> list[Passage]:
    if path.suffix.lower() in (".pdf", ".doc", ".docx", ".rtf", ".odt"):
        raise InputError(f"{path}: save it as plain text first; for a PDF, `pdftotext -layout` does that")
    parts = _final_draft(path) if path.suffix.lower() == ".fdx" else _laid_out(read_plain_text(path))
    passages = list(_passages(parts))
    if not any(passage.is_speech for passage in passages):
        raise InputError(f"{path}: has no dialogue; each speech needs its speaker's name above it, in capitals")
    return passages


def _passages(parts: Iterable[tuple[_Kind, str]]) -> Iterator[Passage]:
    scene = 0
    for kind, run in groupby(parts, lambda part: part[0]):
        scene += kind == "heading"
        if kind in ("speech", "direction"):
            text = " ".join(word for _, line in run for word in line.split())
            # What a speech has in brackets, such as "(sipping her tea)", is a direction.
            pieces = re.split(
                r"\(([^()]*)\)" if kind == "speech" else r"(?<=[.!?])(?<!M[rs]\.)(?<!Mrs\.)(?<!Dr\.) ", text
            )
            for index, piece in enumerate(pieces):
                if found := words(piece):
                    yield Passage(scene, kind == "speech" and index % 2 == 0, piece.strip(), found)


def _final_draft(path: Path) -> Iterator[tuple[_Kind, str]]:
    root = parse_xml(read_bytes(path, MOST_MB), path, "FinalDraft", "a Final Draft file")
    for paragraph in root.iterfind("Content/Paragraph"):
        for part in paragraph.findall("DualDialogue/Paragraph") or [paragraph]:
            yield _FINAL_DRAFT.get(part.get("Type", ""), "break"), "".join(t.text or "" for t in part.iterfind("Text"))
            yield "break", ""


def _laid_out(text: str) -> Iterator[tuple[_Kind, str]]:
    """Fountain marks a speech by the name above it and the empty line below. Typed pages indent it as well."""
    text = _COMMENT.sub("", text)
    if title_page := _TITLE_PAGE.match(text):
        text = text[title_page.end() :]
    lines = [line.expandtabs().rstrip(" *") for line in text.split("\n")]  # an asterisk in the margin marks a revision
    lines = [line if not _PAGE_FURNITURE.fullmatch(line.strip()[:100]) else "" for line in lines]
    filled = [(number, line.strip(), len(line) - len(line.lstrip())) for number, line in enumerate(lines) if line]
    margin = _margin_of_directions(filled)
    speaking = spoken = False
    for index, (number, line, indent) in enumerate(filled):
        after_gap = index == 0 or filled[index - 1][0] < number - 1
        before_gap = index + 1 == len(filled) or filled[index + 1][0] > number + 1
        inset = margin is not None and indent > margin
        speaking &= inset if margin is not None else not after_gap
        if after_gap and not speaking:
            yield "break", ""
        if not speaking and _HEADING.match(line):
            yield "heading", line
        elif (margin is not None or not speaking) and _NOT_ON_SCREEN.match(line):
            yield "break", ""
        elif margin is not None and inset and _is_name(line) and (not speaking or spoken):
            speaking, spoken = True, False
            yield "break", ""
        elif speaking:
            spoken = True
            yield "speech", line
        elif (found := _ONE_LINE_SPEECH.fullmatch(line)) and _is_name(found[1].strip()):
            speaking = margin is None
            yield "break", ""
            yield "speech", f"{found[2] or ''} {found[3]}"
        elif margin is None and after_gap and not before_gap and _is_name(line):
            speaking = True
        else:
            yield "direction", line.lstrip("!>")


def _is_name(line: str) -> bool:
    name = line.partition("(")[0].strip(" ^")
    in_capitals = name.isupper() and len(name) <= 40 and not name.endswith(("!", "?", "-")) and name[0] != "!"
    return line.startswith("@") or in_capitals


def _margin_of_directions(lines: list[tuple[int, str, int]]) -> int | None:
    """The indent up to which a line is a direction, if the speeches are set in from that."""
    speeches = sorted(
        below
        for (_, line, indent), (_, text, below) in pairwise(lines)
        if _is_name(line) and not _HEADING.match(line) and indent >= below and not text.startswith("(")
    )
    if not speeches:
        return None
    usual = speeches[len(speeches) // 2]
    outer = sorted(indent for _, line, indent in lines if indent < usual - 2 and not line.isupper())
    return (outer[len(outer) // 2] + usual) // 2 if outer else None
