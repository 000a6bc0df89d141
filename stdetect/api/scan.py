"""Scan videos for actions."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from stdetect import store
from stdetect.api import AnyPath, Paths, as_paths, optional_path
from stdetect.bodies.model import BodyModel
from stdetect.bodies.primer import PersonPrimer
from stdetect.bodies.words import models_of_words
from stdetect.detection.model import AnyModel, load_model
from stdetect.errors import InputError
from stdetect.formats.annotations import action_names
from stdetect.formats.files import check_writable
from stdetect.formats.hits import LIKELY, SUFFIXES, FrameTimes, Hit, write_hits
from stdetect.index.folder import Index
from stdetect.parallel import single_threaded_libraries
from stdetect.progress import progress_bar
from stdetect.scanning.film import Scanner
from stdetect.screenplay.evidence import evidence_for_scan
from stdetect.verifier.network import Network
from stdetect.verifier.weights import Weights
from stdetect.video.reader import Video
from stdetect.video.timing import frame_times


@dataclass(frozen=True)
class ScanResult:
    hits: list[Hit]  # best first
    models: dict[str, Path]  # the file used for each action; a search by words has none
    duration_s: float  # of all the video that was read
    warnings: list[str]  # such as the parts of a damaged film that were skipped
    likely_events: dict[str, int]  # by action, whatever `top` and `min_score` left out


def scan(
    videos: Paths,
    *,
    actions: str | Iterable[str] = (),
    models: Paths = (),
    text: str | Iterable[str] = (),
    top: int | None = None,
    min_score: float = 0,
    output: AnyPath | None = None,
    report: AnyPath | None = None,
    script: AnyPath | None = None,
    subtitles: AnyPath | None = None,
    priming: bool = True,
    verify: bool = True,
    weights: AnyPath | None = None,
    cache: bool = True,
    progress: bool = False,
) -> ScanResult:
    """Find actions in one video or several.

    `actions` names actions that have a model, `models` names model files, and `text` is words to search by, with no
    training; with none of these, every known action is looked for. `top` keeps that many hits per action over all
    the videos, and `min_score` those with at least that probability. `output` is a .csv or .json file to write, and
    `report` an .html page with previews of the best hits. With `script`, the film's screenplay, timed by
    `subtitles`, hits score higher where that has their action.

    Without `priming` every place is searched, not only around heads, which is much slower. Without `verify` the
    verifier is left out. `weights` is a folder with the networks' weights, which are otherwise downloaded once.
    Without `cache` no index is used or kept.

    Raises InputError for a missing or unreadable video, model or weights, before any scanning.
    """
    if top is not None and top < 1:
        raise InputError(f"top must be at least 1, not {top}")
    if not 0 <= min_score <= 1:
        raise InputError(f"the least score is a probability, from 0 to 1, not {min_score:g}")
    if output is not None:
        check_writable(Path(output), *SUFFIXES)
    if report is not None:
        check_writable(Path(report), ".html")
    phrases, names, files = [text] if isinstance(text, str) else list(text), action_names(actions), as_paths(models)
    if phrases and not verify:
        raise InputError("a search by words is the verifier's work, so --text cannot go with --no-verify")
    chosen = choose_models(names, files) if names or files or not phrases else {}
    paths = as_paths(videos)
    lengths = []
    for path in paths:
        with Video(path) as video:
            lengths.append(video.promised_s)
    sources = Weights(optional_path(weights), progress=progress)
    used = {model.action: path for path, model in chosen.items()}
    searched = [*chosen.values(), *models_of_words(phrases, used, sources)]
    wanted = [model.action for model in searched]
    evidence = evidence_for_scan(optional_path(script), optional_path(subtitles), paths, wanted)

    headless = [path for path, model in chosen.items() if verify and not model.head]
    warnings = [
        f"{path}: was trained without the verifier, so its hits are unverified; retrain it" for path in headless
    ]
    network = Network(sources) if verify and len(headless) < len(searched) else None
    people = PersonPrimer(sources) if any(isinstance(model, BodyModel) for model in searched) else None
    index = Index() if cache else None
    scanner = Scanner(searched, people, network, index, priming)

    found: list[tuple[Hit, str]] = []
    done_s = 0.0
    total_s = sum(filter(None, lengths)) if all(lengths) else None
    with single_threaded_libraries(), progress_bar("Scanning", total_s, "s of film", progress) as bar:

        def advance(time_s: float) -> None:
            bar.update(min(done_s + time_s, total_s or float("inf")) - bar.n)

        for path in paths:
            answers = scanner.scan(path, advance)
            found += [(hit, str(path)) for answer in answers for hit in answer.hits]
            warnings += [f"{path}: {problem}" for problem in answers[0].problems]
            done_s += answers[0].duration_s
        advance(total_s or done_s)
    if index:
        index.finish()
        warnings += index.problems

    if evidence:
        found = [(evidence.weigh(hit), video) for hit, video in found]
        warnings += evidence.warnings

    hits = _named(found)
    likely = {name: len({hit.event for hit in hits if hit.action == name and hit.score >= LIKELY}) for name in wanted}
    hits = _best([hit for hit in hits if hit.score >= min_score], top)
    if output is not None:
        write_hits(hits, Path(output), _frame_times(hits) if Path(output).suffix.lower() == ".json" else None)
    if report is not None:
        from stdetect.review.report import write_scan_report

        write_scan_report(Path(report), hits, paths, wanted, progress=progress)
    return ScanResult(hits, used, done_s, warnings, likely)


def choose_models(actions: str | Iterable[str], files: Paths) -> dict[Path, AnyModel]:
    """The named files, and the known model of each named action that they do not cover."""
    chosen = {path: load_model(path) for path in as_paths(files)}
    names = action_names(actions)
    for name in names if names or chosen else store.known_models():
        if all(model.action != name for model in chosen.values()):
            path = store.model_for(name)
            chosen[path] = load_model(path)
    first: dict[str, Path] = {}
    for path, model in chosen.items():
        if first.setdefault(model.action, path) != path:
            raise InputError(f"{path}: is a second model for {model.action}, after {first[model.action]}")
    return chosen


def _frame_times(hits: list[Hit]) -> FrameTimes:
    return {video: frame_times(Path(video)) for video in {hit.video for hit in hits}}


def _named(found: list[tuple[Hit, str]]) -> list[Hit]:
    """Best first, with their videos' names, and each action's events numbered in that order over all the videos."""
    numbers: defaultdict[str, dict[tuple[str, str], int]] = defaultdict(dict)
    hits = []
    for hit in sorted((replace(hit, video=video) for hit, video in found), key=Hit.rank):
        number = numbers[hit.action].setdefault((hit.video, hit.event), len(numbers[hit.action]) + 1)
        hits.append(replace(hit, event=f"{hit.action}-{number}"))
    return hits


def _best(ranked: list[Hit], top: int | None) -> list[Hit]:
    """At most `top` of each action."""
    seen: Counter[str] = Counter()
    kept = []
    for hit in ranked:
        seen[hit.action] += 1
        if top is None or seen[hit.action] <= top:
            kept.append(hit)
    return kept
