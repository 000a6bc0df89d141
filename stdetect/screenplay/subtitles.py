"""Read subtitles into words, each with the time at which it is said."""

import html
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from warnings import catch_warnings

import pysubs2

from stdetect.errors import InputError
from stdetect.screenplay.text import read_plain_text, words

SUFFIXES = (".srt", ".vtt", ".ass", ".ssa")
_NOT_SPOKEN = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|<[^<>]*>")  # sounds described for the deaf, and tags


class Word(NamedTuple):
    text: str
    start_s: float
    end_s: float
    cue: int


def read_subtitles(path: Path) -> list[list[Word]]:
    """The one track of a subtitle file, or all those of a film."""
    if (suffix := path.suffix.lower()) not in SUFFIXES:
        from stdetect.video.subtitles import subtitle_tracks

        return [
            timed_words((start_s, end_s, pysubs2.SSAEvent(text=text).plaintext) for start_s, end_s, text in track)
            for track in subtitle_tracks(path)
        ]
    try:
        with catch_warnings(action="ignore"):  # of a cue that it may have missed, which costs only a few words
            cues = pysubs2.SSAFile.from_string(read_plain_text(path), suffix[1:])
    except (pysubs2.Pysubs2Error, ValueError, LookupError) as error:
        raise InputError(f"{path}: is not valid {suffix[1:].upper()} ({error})") from error
    # pysubs2 leaves what follows a WebVTT cue, such as a NOTE, in its text after an empty line.
    texts = ((cue, cue.plaintext.strip().partition("\n\n")[0]) for cue in cues if cue.is_text)
    if not (said := timed_words((cue.start / 1000, cue.end / 1000, text) for cue, text in texts)):
        raise InputError(f"{path}: holds no subtitles in the {suffix[1:].upper()} format")
    return [said]


def timed_words(cues: Iterable[tuple[float, float, str]]) -> list[Word]:
    """A cue's words share its time evenly."""
    said = []
    for number, (start_s, end_s, text) in enumerate(sorted(cues, key=lambda cue: cue[0])):
        spoken = words(html.unescape(_NOT_SPOKEN.sub(" ", text)))
        each_s = max(end_s - start_s, 0) / max(len(spoken), 1)
        said += [Word(word, start_s + n * each_s, start_s + (n + 1) * each_s, number) for n, word in enumerate(spoken)]
    return said
