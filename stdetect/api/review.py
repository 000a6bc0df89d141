"""Open the page that confirms, rejects and labels."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from stdetect.api import AnyPath, Paths, as_paths, optional_path
from stdetect.errors import InputError
from stdetect.formats.annotations import DEFAULT_PATH, action_name, action_names
from stdetect.formats.files import check_writable, make_folder
from stdetect.formats.hits import NO_BOXES, Hit
from stdetect.formats.labels import LabelFiles
from stdetect.review.films import Films, load_hits
from stdetect.review.server import LabellingPage
from stdetect.review.session import Session


def review_hits(
    hits: AnyPath | Iterable[Hit],
    *,
    annotations: AnyPath = DEFAULT_PATH,
    videos: AnyPath | None = None,
    actions: str | Iterable[str] = (),
    min_score: float | None = None,
    port: int = 0,
    progress: bool = False,
) -> LabellingPage:
    """Start serving a page on which to confirm, reject or adjust hits, best first. Close it when done.

    `hits` is a file or a list of hits, of which `actions` and `min_score` choose some. Verdicts go to `annotations`,
    an events file or its folder, which is made if need be. `videos` is where the films are, if not where the hits
    say; the labels then name them relative to it. With `port` 0, any free one is taken.
    """
    names = action_names(actions)
    chosen = [
        hit
        for hit in load_hits(hits, optional_path(videos))
        if (not names or hit.action in names) and (min_score is None or hit.score >= min_score)
    ]
    if not chosen:
        which = " with that action and score" if names or min_score is not None else ""
        raise InputError(f"{_source(hits)}: there is no hit{which} to review")
    films, best = Films(map(Path, dict.fromkeys(hit.video for hit in chosen))), min(chosen, key=Hit.rank)
    return _serve(films, chosen, annotations, videos, best.action, best.box_kind, port, progress)


def annotate(
    films: Paths,
    *,
    action: str | None = None,
    hits: AnyPath | Iterable[Hit] | None = None,
    body: bool = False,
    annotations: AnyPath = DEFAULT_PATH,
    videos: AnyPath | None = None,
    port: int = 0,
    progress: bool = False,
) -> LabellingPage:
    """Start serving a page on which to label events in one film or several. Close it when done.

    `action` is the name that new labels start with. `hits` are places to start from, such as those of a search by
    text; they take the name `action` if one is given. With `body`, boxes are of the whole body and not of the head.
    The rest is as for `review_hits`.
    """
    name = "" if action is None else action_name(action)
    if not (paths := as_paths(films)):
        raise InputError("name a film to annotate")
    if missing := next((path for path in paths if not path.exists()), None):
        raise InputError(f"{missing}: no such file")
    given, kind = Films(paths), "body" if body else "head"
    starts = []
    if hits is not None:
        for hit in load_hits(hits, optional_path(videos), among=given.paths):
            # A head's box is no start for a body's.
            boxed = replace(hit, box=None, boxes=NO_BOXES, box_kind=kind) if body and hit.box_kind != kind else hit
            starts.append(replace(boxed, action=name or hit.action))
        if not starts:
            raise InputError(f"{_source(hits)}: there is no hit in {' or '.join(path.name for path in paths)}")
    return _serve(
        given, starts, annotations, videos, name or (starts[0].action if starts else ""), kind, port, progress
    )


def _source(hits: object) -> str:
    return str(hits) if isinstance(hits, str | PathLike) else "the hits"


def _serve(
    films: Films,
    hits: Sequence[Hit],
    annotations: AnyPath,
    videos: AnyPath | None,
    action: str,
    box_kind: str,
    port: int,
    progress: bool,
) -> LabellingPage:
    session = Session(films, hits, LabelFiles(Path(annotations), optional_path(videos)), action, box_kind)
    session.prepare(progress=progress)
    make_folder(session.files.path.parent)
    check_writable(session.files.path, session.files.path.suffix.lower())
    return LabellingPage(session, port)
