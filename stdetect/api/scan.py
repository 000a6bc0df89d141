"""Scan videos for actions."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from stdetect import store
from stdetect.api import AnyPath, Paths, as_paths, optional_path
from stdetect.bodies.words import models_of_words
from stdetect.errors import InputError
from stdetect.formats.annotations import action_names
from stdetect.formats.files import check_writable
from stdetect.formats.hits import SUFFIXES, FrameTimes, Hit, write_hits
from stdetect.index.timing import frame_times
from stdetect.library.runner import Here, Runner, length_of
from stdetect.models import AnyModel, load_model
from stdetect.progress import FilmsProgress
from stdetect.scanning.film import Scanner, Settings
from stdetect.scanning.ranking import Ranking
from stdetect.screenplay.evidence import evidence_for_scan
from stdetect.verifier.weights import Weights
from stdetect.video.finding import films_in


@dataclass(frozen=True)
class ScanResult:
    hits: list[Hit]  # best first
    models: dict[str, Path]  # the file used for each action; a search by words has none
    duration_s: float  # of all the video that was read
    warnings: list[str]  # such as the parts of a damaged film that were skipped
    likely_events: dict[str, int]  # by action, whatever `top` and `min_score` left out
    films: list[Path]  # that were scanned
    failures: list[str]  # a line for each film of several that could not be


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
    scheduler: str | None = None,
    progress: bool = False,
) -> ScanResult:
    """Find actions in one video or several, or in all the films of a folder.

    `actions` names actions that have a model, `models` names model files, and `text` is words to search by, with no
    training; with none of these, every known action is looked for. `top` keeps that many hits per action over all
    the videos, and `min_score` those with at least that probability. `output` is a .csv or .json file to write, and
    `report` an .html page with previews of the best hits. With `script`, the film's screenplay, timed by
    `subtitles`, hits score higher where that has their action.

    Without `priming` every place is searched, not only around heads, which is much slower. Without `verify` the
    verifier is left out. `weights` is a folder with the networks' weights, which are otherwise downloaded once.
    Without `cache` no index is used or kept. `scheduler` is the address of a Dask cluster to do the work.

    Raises InputError for a missing file, a bad model, missing weights, or if the one film given cannot be read.
    In a folder or among several, a bad film is listed in `failures` and the rest go on.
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
    given = as_paths(videos)
    failures: list[InputError] = []
    paths = _films(given, failures)
    is_single = paths == given[:1] == given
    if is_single and not scheduler:
        length_of(paths[0])  # a bad film is refused before any download
    sources = Weights(optional_path(weights), progress=progress)
    used = {model.action: path for path, model in chosen.items()}
    searched = [*chosen.values(), *models_of_words(phrases, used, sources)]
    wanted = [model.action for model in searched]
    evidence = evidence_for_scan(optional_path(script), optional_path(subtitles), paths, wanted)

    headless = [path for path, model in chosen.items() if verify and not model.head]
    warnings = [
        f"{path}: was trained without the verifier, so its hits are unverified; retrain it" for path in headless
    ]
    ranking, scanned, read_s = Ranking(wanted, top, min_score), [], 0.0
    with closing(_runner(Settings(searched, sources, verify, priming, cache), scheduler, is_single)) as runner:
        with closing(FilmsProgress(paths, runner.lengths(paths), progress)) as bar:
            for outcome, path in zip(runner.scan(paths, bar.reach), paths, strict=True):
                bar.finish(path)
                if isinstance(outcome, InputError):
                    if is_single:
                        raise outcome
                    failures.append(outcome)
                    continue
                found = [hit for answer in outcome for hit in answer.hits]
                ranking.add(str(path), list(map(evidence.weigh, found)) if evidence else found)
                warnings += [f"{path}: {problem}" for problem in outcome[0].problems]
                scanned.append(path)
                read_s += outcome[0].duration_s
        warnings += runner.problems + (evidence.warnings if evidence else [])
    if not scanned:  # and an earlier file of hits is not replaced with an empty one
        raise InputError(f"{failures[0]}" + f"; no other of the {len(paths)} films could be scanned" * (len(paths) > 1))

    hits = ranking.hits()
    if output is not None:
        write_hits(hits, Path(output), _frame_times(hits, cache) if Path(output).suffix.lower() == ".json" else None)
    if report is not None:
        from stdetect.review.report import write_scan_report

        write_scan_report(Path(report), hits, scanned, wanted, cache=cache, progress=progress)
    return ScanResult(hits, used, read_s, warnings, ranking.likely_events, scanned, list(map(str, failures)))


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


def _frame_times(hits: list[Hit], cache: bool) -> FrameTimes:
    return {video: frame_times(Path(video), cache) for video in {hit.video for hit in hits}}


def _films(given: Sequence[Path], failures: list[InputError]) -> list[Path]:
    films = []
    for path in given:
        if not path.exists():
            raise InputError(f"{path}: no such file")
        if not (its := films_in(path, failures.append) if path.is_dir() else [path]):
            raise failures[-1] if failures else InputError(f"{path}: the folder holds no file with a video's suffix")
        films += its
    if not films:
        raise InputError("name a film or a folder to scan")
    return as_paths(films)


def _runner(settings: Settings, scheduler: str | None, is_single: bool) -> Runner:
    if scheduler:
        from stdetect.library.cluster import Cluster

        return Cluster(scheduler, settings)
    scanner = Scanner(settings)  # also for a library, so that the weights are fetched here, once
    if is_single:
        return Here(scanner)
    from stdetect.library.apart import Apart

    return Apart(settings)
