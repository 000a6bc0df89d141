from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score

from stdetect.boosting.adaboost import Boosting, boost, with_floors
from stdetect.boosting.fisher import best_thresholds, discriminants
from stdetect.features.bank import Grid, histograms
from stdetect.features.integral import Windows
from stdetect.training.mining import boost_with_mining

GRID = Grid(1, 4, 4)


@given(st.integers(0, 2**16), st.sampled_from([0.0, 0.2, 0.7]))
def test_fisher_direction_is_that_of_scikit_learn(seed, shrinkage):
    rng = np.random.default_rng(seed)
    mixing = rng.normal(size=(8, 8)) + 10 * np.eye(8)
    positives, negatives = rng.normal(1, 1, (150, 8)) @ mixing, rng.normal(0, 2, (400, 8)) @ mixing
    reference = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=shrinkage, priors=[0.5, 0.5])
    reference.fit(np.vstack([positives, negatives]), [1] * 150 + [0] * 400)
    ours = discriminants(positives[None], negatives[None], shrinkage)[0]
    assert 2 * ours == pytest.approx(reference.coef_[0], abs=0.01 * np.abs(reference.coef_).max())


@given(st.integers(0, 2**16))
def test_threshold_has_the_least_loss_of_those_on_its_scale(seed):
    rng = np.random.default_rng(seed)
    positives, negatives = rng.normal(1, 1, 80), rng.normal(0, 1, 120)

    def loss(threshold):
        missed, rejected = np.mean(positives < threshold), np.mean(negatives < threshold)
        return np.sqrt(missed * rejected) + np.sqrt((1 - missed) * (1 - rejected))

    both = np.concatenate([positives, negatives])
    (threshold,), (least,) = best_thresholds(positives[None], negatives[None])
    assert least == pytest.approx(loss(threshold), abs=1e-6)
    assert least == pytest.approx(min(map(loss, np.linspace(both.min(), both.max(), 33)[1:-1])), abs=1e-6)


def corners_lit(rng, count, alike):
    """Two corners are each lit or not. Whether they are alike cannot be told by adding up evidence on each."""
    cells = rng.integers(0, 6, (count, 4, 4, 8), np.uint8)
    first = rng.random(count) < 0.5
    cells[first, 0, 0] += 8
    cells[first == alike, 3, 3] += 8
    return Windows.of_stills(cells)


@pytest.fixture(scope="module")
def problem():
    rng = np.random.default_rng(0)
    return [corners_lit(rng, 700, alike) for alike in (True, False, True, False)]


@pytest.fixture(scope="module")
def cascade(problem):
    return boost(*problem[:2], GRID, Boosting(70, depth=3, ramp=0.5), np.random.default_rng(0))


def naive_running_scores(cascade, windows):
    running, reach = [np.zeros(len(windows))], {0: 1.0}
    for i, node in enumerate(cascade.nodes):
        values = histograms(windows, cascade.features[i : i + 1])[0]
        above = np.clip((values @ cascade.directions[i, : values.shape[1]] - cascade.thresholds[i] + 1) / 2, 0, 1)
        reach[2 * node + 1], reach[2 * node + 2] = reach[node] * (1 - above), reach[node] * above
        running.append(running[-1] + cascade.votes[i] @ [reach[2 * node + 1], reach[2 * node + 2]])
    return np.array(running[1:])


def test_trees_of_learners_separate_unseen_samples(cascade, problem):
    scores = np.concatenate([cascade.score(windows) for windows in problem[2:]])
    assert roc_auc_score([1] * 700 + [0] * 700, scores) > 0.97


def test_scores_match_the_reference(cascade, problem):
    assert cascade.score(problem[2]) == pytest.approx(naive_running_scores(cascade, problem[2])[-1], abs=1e-3)


def test_the_cascade_drops_exactly_the_windows_that_fall_below_a_floor(cascade, problem):
    pruned = with_floors(cascade, problem[0], loss=0.1)
    assert 0.9 <= np.isfinite(pruned.score(problem[0])).mean() < 0.95
    assert np.isfinite(pruned.score(problem[3])).mean() < 0.1
    for windows in problem[2:]:
        running = naive_running_scores(pruned, windows)
        expected = np.where((running >= pruned.floors[:, None]).all(axis=0), running[-1], -np.inf)
        assert pruned.score(windows) == pytest.approx(expected, abs=1e-3)


def test_rescaling_is_linear(cascade, problem):
    assert cascade.rescaled(2, 6).score(problem[2]) == pytest.approx((cascade.score(problem[2]) - 2) / 4, abs=1e-3)


def test_identical_classes_give_a_valid_classifier():
    blank = Windows.of_stills(np.zeros((20, 4, 4, 8), np.uint8))
    assert boost(blank, blank, GRID, Boosting(6, depth=2), np.random.default_rng(0)).fits(GRID)


def test_unlabelled_events_in_unchecked_background_are_not_learnt_as_background():
    rng = np.random.default_rng(0)
    cells = rng.integers(0, 8, (2100, 4, 4, 8), np.uint8)
    cells[:250, 1:3, 1:3, 0] += 5
    windows = Windows.of_stills(cells)
    labelled, overlooked, background = windows[:100], windows[100:250], windows[100:]

    def overlooked_score(checked):
        settings = replace(Boosting(96), learning_rate=0.5)
        flags = np.full(len(background), checked)
        cascade, _ = boost_with_mining(labelled, background, flags, GRID, settings, rng, lambda: None)
        return cascade.score(overlooked).mean() / cascade.score(labelled).mean()

    assert overlooked_score(checked=False) > 0.9 > overlooked_score(checked=True)
