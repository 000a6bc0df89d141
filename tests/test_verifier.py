"""SigLIP on ONNX Runtime, its weights, and what it adds to a scan."""

import platform
import shutil
import subprocess
import sys
from itertools import islice
from pathlib import Path

import av
import numpy as np
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stdetect
from stdetect import InputError, store
from stdetect.demo.film import FPS, HEIGHT, SHOT_FRAMES, WIDTH
from stdetect.formats.annotations import read_annotations
from stdetect.verifier import network as running
from stdetect.verifier.crops import SIDE, cut_crop, network_input
from stdetect.verifier.graph import image_graph
from stdetect.verifier.head import fit_head
from stdetect.verifier.network import Network
from stdetect.verifier.runtime import Sidecar, open_session
from stdetect.verifier.text import embed_texts
from stdetect.verifier.weights import REPOSITORY, TENSORS, Weights
from stdetect.video.reader import Video
from stdetect.video.writer import write_video

PATTERN = np.sin(np.arange(SIDE * SIDE * 3).reshape(SIDE, SIDE, 3) ** 0.5 / 3 + np.arange(3)).astype(np.float32)
TEXTS = ["A person drinking!", "café"]


@pytest.fixture(scope="module")
def exact(network, tmp_path_factory):
    graph = tmp_path_factory.mktemp("exact") / "exact.onnx"
    with graph.with_name("exact.data").open("wb") as file:
        graph.write_bytes(image_graph(network.weights.file(TENSORS), Sidecar(file, "exact.data"), int8=False))
    session = open_session(graph)
    return lambda picture: session.run(None, {"input": picture})[0][0]


@pytest.fixture(scope="module")
def crops(unseen_film):
    with Video(unseen_film) as video:
        frames = list(islice(video.frames(), 0, None, 60))
    return [cut_crop(frame.pixels, frame.chroma, np.array([130, 86, 70]), "head") for frame in frames]


def test_the_graphs_give_the_numbers_that_transformers_gave(network, exact):
    assert exact(PATTERN)[0, :4] == pytest.approx([0.00437, -0.01439, 0.01331, 0.00274], abs=1e-4)
    assert embed_texts(TEXTS, network.weights)[:, :2].ravel() == pytest.approx(
        [0.00252, 0.01161, 0.00299, -0.00483], abs=1e-4
    )


def test_the_graph_agrees_with_transformers(exact, crops):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    picture = network_input(crops[0])
    with torch.inference_mode():
        tower = transformers.AutoModel.from_pretrained(REPOSITORY).vision_model
        expected = tower(torch.from_numpy(picture).permute(2, 0, 1)[None]).pooler_output[0].numpy()
    np.testing.assert_allclose(exact(picture)[0], expected / np.linalg.norm(expected), atol=1e-4)


def test_int8_is_close_to_float_and_independent_of_other_crops(network, exact, crops):
    vectors = list(network.embed(crops))
    assert min(vector[0] @ exact(network_input(crop))[0] for crop, vector in zip(crops, vectors, strict=True)) > 0.95
    np.testing.assert_array_equal(next(network.embed(crops[-1:])), vectors[-1])


def test_int8_does_not_saturate_without_vnni(network):
    if not shutil.which("qemu-x86_64") or platform.machine() != "x86_64":
        pytest.skip("needs qemu-x86_64 on x86")
    code = """
import numpy as np
from stdetect.verifier.network import Network, Weights
network = Network(Weights())
graph = network._graph
network._graph = lambda kind: graph("averaging")  # the same operator as the tower's, which is slow to emulate
print(network.saturates(), network._session[0].run(None, {"input": np.ones((64, 64), "f")})[0].mean().round(2))
"""
    run = subprocess.run(["qemu-x86_64", "-cpu", "Haswell", sys.executable, "-c", code], capture_output=True, text=True)
    assert run.stdout.split() == ["True", "1.0"], run.stderr


@pytest.mark.parametrize("starts", [True, False])
def test_a_gpu_gets_the_float_graph_if_it_starts(starts, network, monkeypatch):
    cuda, opened = "CUDAExecutionProvider", []

    class Session:
        def __init__(self, graph, provider="CPUExecutionProvider", unsigned=False):
            opened.append((graph, provider))

        def get_providers(self):
            return [cuda] * starts + ["CPUExecutionProvider"]

    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [cuda, "CPUExecutionProvider"])
    monkeypatch.setattr(running, "open_session", Session)
    monkeypatch.setattr(Network, "_graph", lambda _, kind: kind)
    monkeypatch.setattr(Network, "saturates", lambda _: False)
    Network(Weights()).embed([])
    assert opened == [("float32", cuda)] + [("int8", "CPUExecutionProvider")] * (not starts)


@pytest.fixture
def first_use(tmp_path, monkeypatch):
    """A machine that has no weights, and cannot reach the hub."""
    for name in ("HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE"):
        monkeypatch.setenv(name, str(tmp_path / "empty"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.delenv("STDETECT_WEIGHTS", raising=False)
    if store.verifier_cache().exists():
        pytest.skip("this system's cache folder cannot be moved")


@pytest.mark.parametrize("job", ["scan", "train"])
def test_without_weights_it_stops_and_names_the_ways_out(job, first_use, command, unseen_film):
    run = command(job, unseen_film if job == "scan" else "drinking")
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (1, "", 1)
    assert "--no-verify" in run.stderr and "--weights" in run.stderr


def test_wrong_weights_are_refused(first_use, unseen_film):
    with pytest.raises(InputError, match=r"has no readable model.safetensors.*--no-verify"):
        stdetect.scan(unseen_film, weights=".")
    Path(TENSORS.name).write_bytes(b"other weights")
    with pytest.raises(InputError, match=r"model.safetensors: damaged, or not.*--no-verify"):
        stdetect.scan(unseen_film, weights=".")


def test_weights_from_a_folder_then_work_offline(network, request, command, unseen_film, verified_model):
    folder = network.weights.file(TENSORS).parent
    request.getfixturevalue("first_use")
    first = command("scan", unseen_film, "--model", verified_model, "--no-cache", "--weights", folder)
    assert "4 likely events" in first.stdout, first.stderr
    assert command("scan", unseen_film, "--model", verified_model, "--no-cache").stdout == first.stdout


def test_a_model_without_a_head_scans_and_says_so(first_use, command, unseen_film, drawn_model):
    run = command("scan", unseen_film, "--model", drawn_model)
    assert run.returncode == 0 and "trained without the verifier" in run.stderr


def test_only_the_drinks_are_likely(verified_model, unseen_film):
    result = stdetect.scan(unseen_film, models=verified_model, min_score=0.5)
    curve = stdetect.evaluate(result.hits, annotations=unseen_film.parent).curves["drinking"]["moment"]
    assert (curve.right, result.likely_events) == ((True,) * 4, {"drinking": 4})


def edited(film, frames, mirrored_from=None):
    with av.open(str(film)) as container:
        pictures = [frame.to_ndarray(format="rgb24") for frame in islice(container.decode(video=0), frames.stop)]
    if mirrored_from:
        pictures[mirrored_from:] = [np.ascontiguousarray(p[:, ::-1]) // 2 for p in pictures[mirrored_from:]]
    with Path("edited.mp4").open("wb") as file:
        write_video(file, pictures[frames.start :], (WIDTH, HEIGHT), FPS)
    return "edited.mp4"


def test_a_film_without_drinking_says_so(command, verified_model, unseen_film):
    film = edited(unseen_film, range(2 * SHOT_FRAMES, 3 * SHOT_FRAMES))
    table = command("scan", film, "--model", verified_model, "--top", "20").stdout
    assert "drinking: no likely events" in table and "unlikely" in table
    assert stdetect.scan(film, models=verified_model, min_score=0.5).hits == []


def test_a_sip_across_a_cut_is_two_rows_and_one_event(verified_model, unseen_film):
    sip = read_annotations(unseen_film.parent)[0].events[0]
    cut = sip.keyframe + (sip.last_frame - sip.keyframe) // 4
    result = stdetect.scan(edited(unseen_film, range(SHOT_FRAMES), cut), models=verified_model)
    before, after = sorted(result.hits[:2], key=lambda hit: hit.keyframe_s)
    assert before.keyframe_s < cut / FPS <= after.start_s + 0.001
    assert (before.event, after.event, result.likely_events) == ("drinking-1", "drinking-1", {"drinking": 1})


def test_an_action_gets_the_same_hits_alone_or_with_others(network, shared):
    film = shared / "data" / "web" / "videos" / "shortfilm_a.mp4"
    both = stdetect.scan(film, cache=False).hits
    assert stdetect.scan(film, actions="smoking", cache=False).hits == [h for h in both if h.action == "smoking"] != []


@given(
    st.tuples(st.integers(1, 600), st.integers(1, 600)), st.floats(-300, 900), st.floats(-300, 900), st.floats(2, 900)
)
def test_any_box_gives_a_crop(shape, x, y, height):
    picture = network_input(cut_crop(np.full(shape, 47, np.uint8), None, np.array([x, y, height]), "head"))
    assert picture.shape == (SIDE, SIDE, 3) and np.allclose(picture, 4 * 47 / 127.5 - 1, atol=0.02)


def test_few_examples_lean_on_the_name():
    rng = np.random.default_rng(0)
    direction, unrelated = np.eye(768, dtype=np.float32)[:2]
    vectors, shows_action = rng.normal(0, 0.02, (600, 2, 768)), np.arange(600) % 300 < 5
    vectors[shows_action, 0] += 0.08 * direction

    def margin(name):
        scores = np.array([*map(fit_head(vectors[:300], shows_action[:300], name).score, vectors[300:])])
        return (scores[:5].mean() - scores[5:].mean()) / scores[5:].std()

    assert margin(direction) > 2.5 > 1.5 > margin(unrelated)
