"""Name the action of whole clips."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np
from sklearn.base import clone

from stdetect.api import AnyPath, optional_path
from stdetect.errors import InputError
from stdetect.evaluation import plot as plots
from stdetect.formats.clip_lists import ListedClip, Prediction, read_clip_list, write_predictions
from stdetect.formats.files import check_writable
from stdetect.parallel import single_threaded_libraries
from stdetect.progress import progress_bar
from stdetect.recognizers.base import Recognizer
from stdetect.recognizers.confusion_plot import plot_confusion
from stdetect.recognizers.listed import describe_clips
from stdetect.recognizers.methods import load_recognizer, make_recognizer, method_name, save_recognizer

_MOST_ACTIONS = 200


@dataclass(frozen=True)
class Classification:
    """`recognizer` is the one loaded or trained. Leaving actors out gives none, unless it is also saved."""

    predictions: list[Prediction]
    recognizer: Recognizer | None
    warnings: list[str]

    @property
    def accuracy(self) -> float | None:
        """Over the clips whose action is listed, if any."""
        _, counts = self.confusion()
        return float(counts.trace() / counts.sum()) if counts.size else None

    def confusion(self) -> tuple[list[str], np.ndarray]:
        """The actions, and the clips counted by true action (rows) and predicted action (columns)."""
        pairs = [(clip.action, clip.predicted) for clip in self.predictions if clip.action]
        actions, indices = np.unique(np.ravel(pairs), return_inverse=True)
        counts = np.zeros((len(actions), len(actions)), int)
        np.add.at(counts, (indices[::2], indices[1::2]), 1)
        return actions.tolist(), counts


def classify(
    method: str | None = None,
    *,
    train: AnyPath | None = None,
    test: AnyPath | None = None,
    leave_one_actor_out: bool = False,
    settings: Mapping[str, object] | None = None,
    model: AnyPath | None = None,
    save: AnyPath | None = None,
    output: AnyPath | None = None,
    plot: AnyPath | None = None,
    progress: bool = False,
) -> Classification:
    """Learn `method` from the `train` list, or load a `model`, and name the clips of the `test` list.

    With `leave_one_actor_out`, each actor of `train` is named by a recogniser that learnt from the others.
    """
    train, test, model, save, output, plot = map(optional_path, (train, test, model, save, output, plot))
    _check_job(train, test, leave_one_actor_out, settings, model, save, output, plot)
    recognizer = _recognizer(method, settings, model)
    taught = _training_clips(train, leave_one_actor_out) if train else []
    asked = read_clip_list(test) if test else taught * leave_one_actor_out
    if save and save.resolve() in {clip.source.path for clip in (*taught, *asked)}:
        raise InputError(f"{save}: holds listed clips, which the model would replace")
    if plot and not any(clip.action for clip in asked):
        raise InputError(f"{test}: has no actions, so there is no confusion to plot")
    if len({clip.action for clip in asked}) > _MOST_ACTIONS:
        raise InputError(f"{test}: has over {_MOST_ACTIONS} actions, which is the limit")
    warnings = [*_overlaps(taught, asked)] if test else []

    def described(clips: Sequence[ListedClip], label: str) -> Iterator[np.ndarray]:
        with progress_bar(label, len(clips), "clips", progress) as bar:
            for rows in describe_clips(recognizer, clips, warnings.append, getattr(recognizer, "layout_", None)):
                bar.update()
                yield rows

    predicted: Iterable[str] = []
    with single_threaded_libraries():
        descriptions = list(described(taught, "Reading the training clips"))
        if leave_one_actor_out:
            predicted = _left_out(recognizer, descriptions, taught, progress)
        if is_trained := bool(train and (test or save)):
            recognizer.fit_described(descriptions, [clip.action for clip in taught])
        del descriptions
        if save:
            save_recognizer(recognizer, save)
        if test:
            predicted = recognizer.predict_described(described(asked, "Naming the test clips"))
            if unknown := {clip.action for clip in asked} - {"", *map(str, recognizer.classes_)}:
                warnings.append(f"{test}: never learnt, so always wrong: {', '.join(sorted(unknown))}")
    predictions = [Prediction(c.name, c.action, c.actor, str(p)) for c, p in zip(asked, predicted, strict=True)]
    result = Classification(predictions, recognizer if model or is_trained else None, warnings)
    if output:
        write_predictions(predictions, output)
    if plot:
        plot_confusion(*result.confusion(), f"{method_name(recognizer)}: accuracy {result.accuracy:.3f}", plot)
    return result


def _check_job(
    train: Path | None,
    test: Path | None,
    leave_one_actor_out: bool,
    settings: object,
    model: Path | None,
    save: Path | None,
    output: Path | None,
    plot: Path | None,
) -> None:
    if model and (train or settings or save or leave_one_actor_out or not test):
        raise InputError(
            "--model is already trained: give it --test, and no --train, --set, --save or --leave-one-actor-out"
        )
    if not model and not train:
        raise InputError("give a list to learn from with --train, or a saved model with --model")
    if test and leave_one_actor_out:
        raise InputError("--leave-one-actor-out tests on the --train list, so it takes no --test")
    if not (test or leave_one_actor_out) and (output or plot or not save):
        raise InputError("give clips to name with --test or --leave-one-actor-out, or only --save the model")
    for path, suffixes in ((save, (".npz",)), (output, (".csv",)), (plot, plots.SUFFIXES)):
        if path:
            check_writable(path, *suffixes)
    if output and output.resolve() in [path.resolve() for path in (train, test) if path]:
        raise InputError(f"{output}: is a list of clips, which the predictions would replace")


def _recognizer(method: str | None, settings: Mapping[str, object] | None, model: Path | None) -> Recognizer:
    if not model:
        if not method:
            raise InputError("name a --method; stdetect classify --help lists them")
        return make_recognizer(method, settings)
    recognizer = load_recognizer(model)
    if method not in (None, saved := method_name(recognizer)):
        raise InputError(f"{model}: is a model of {saved}, not of {method}")
    return recognizer


def _training_clips(path: Path, by_actor: bool) -> list[ListedClip]:
    clips = read_clip_list(path, "action", *["actor"] * by_actor)
    if not 2 <= (count := len({clip.action for clip in clips})) <= _MOST_ACTIONS:
        raise InputError(f"{path}: learning needs 2 to {_MOST_ACTIONS} actions, not {count}")
    for actor in sorted({clip.actor for clip in clips}) if by_actor else ():
        if len({clip.action for clip in clips if clip.actor != actor}) < 2:
            raise InputError(f"{path}: without the actor {actor}, fewer than two actions are left to learn")
    return clips


def _overlaps(taught: Sequence[ListedClip], asked: Sequence[ListedClip]) -> Iterator[str]:
    if clips := {clip.source for clip in taught} & {clip.source for clip in asked if clip.action}:
        yield f"{len(clips)} of the test clips were trained on, so the accuracy is too high"
    elif actors := {clip.actor for clip in taught} & {clip.actor for clip in asked if clip.action} - {""}:
        yield f"{len(actors)} of the test actors were trained on, so expect less on new people"


def _left_out(
    recognizer: Recognizer, descriptions: Sequence[np.ndarray], clips: Sequence[ListedClip], progress: bool
) -> list[str]:
    actions, actors = np.array([(clip.action, clip.actor) for clip in clips]).T
    predicted, names = np.empty_like(actions), np.unique(actors)
    with progress_bar("Leaving each actor out", len(names), "actors", progress) as bar:
        for actor in names:
            is_own = actors == actor
            trained = clone(recognizer).fit_described(list(compress(descriptions, ~is_own)), actions[~is_own])
            predicted[is_own] = trained.predict_described(compress(descriptions, is_own))
            bar.update()
    return predicted.tolist()
