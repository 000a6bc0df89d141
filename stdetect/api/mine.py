"""Find where a film's screenplay has an action."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from stdetect.api import AnyPath, optional_path
from stdetect.errors import InputError
from stdetect.formats.annotations import action_names
from stdetect.formats.files import check_writable
from stdetect.formats.hits import SUFFIXES, Hit, write_hits
from stdetect.screenplay import subtitles as subtitle_files
from stdetect.screenplay.evidence import Evidence, subtitles_of
from stdetect.video.finding import film_called


@dataclass(frozen=True)
class MineResult:
    hits: list[Hit]  # best first, without boxes; their `video` is empty if the film is not known
    directions: list[str]  # for each hit, the sentence that it comes from
    matched: float  # the share of the dialogue that was found in the subtitles
    warnings: list[str]


def mine(
    script: AnyPath,
    *,
    actions: str | Iterable[str],
    subtitles: AnyPath | None = None,
    video: AnyPath | None = None,
    words: str | Iterable[str] = (),
    output: AnyPath | None = None,
) -> MineResult:
    """Propose the stretches of a film in which the stage directions of `script` mention `actions`.

    `subtitles` is an SRT, VTT or ASS file, or a film that has a text track. `video` is the film. Either is enough if
    the other is named after it. `words` are further words or phrases that mean the action. `output` is a .csv or
    .json file of hits to write.
    """
    names = list(dict.fromkeys(action_names(actions)))
    phrases = [words] if isinstance(words, str) else list(words)
    if not names:
        raise InputError("name an action to look for, as in --action drinking")
    if phrases and len(names) > 1:
        raise InputError("further words belong to one action, so mine one at a time")
    if output is not None:
        check_writable(Path(output), *SUFFIXES)
    film = optional_path(video)
    if film and not film.is_file():
        raise InputError(f"{film}: no such file")
    if not (track := optional_path(subtitles) or (film and subtitles_of(film))):
        raise InputError(f"{script}: needs times; give the film's subtitles with --subtitles, or the film with --video")

    evidence = Evidence(Path(script), track, names, phrases)
    film = film or _film_of(track)
    numbers: Counter[str] = Counter()
    hits = []
    for stretch in evidence.stretches:
        numbers[stretch.action] += 1
        times, event = (
            (stretch.start_s, stretch.keyframe_s, stretch.end_s),
            f"{stretch.action}-{numbers[stretch.action]}",
        )
        hits.append(Hit(str(film or ""), stretch.action, stretch.score, *times, None, event))
    if output is not None:
        if not film:
            raise InputError(f"{track}: no film beside it has its name; say which it is with --video")
        write_hits(hits, Path(output))
    return MineResult(hits, [stretch.direction for stretch in evidence.stretches], evidence.matched, evidence.warnings)


def _film_of(subtitles: Path) -> Path | None:
    """movie.srt and movie.en.srt both belong to movie.mp4."""
    if subtitles.suffix.lower() not in subtitle_files.SUFFIXES:
        return subtitles
    stem = subtitles.with_suffix("")
    return film_called(stem) or film_called(stem.with_suffix(""))
