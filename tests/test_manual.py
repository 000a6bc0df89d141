"""The manual's commands and Python examples run, each in a fresh folder with the files that they name."""

import re
import shlex
import shutil
import textwrap
import webbrowser
from dataclasses import replace
from functools import cache
from pathlib import Path

import drawn_clips
import numpy as np
import pytest
from performance import DEVELOPMENT, Changes, perform
from typer.testing import CliRunner

import stdetect
from stdetect.api import scan
from stdetect.cli import app
from stdetect.demo.film import draw_film
from stdetect.formats.hits import write_hits
from stdetect.review.server import LabellingPage
from stdetect.screenplay.script import read_script
from stdetect.verifier import text
from stdetect.verifier.network import Network

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language):
    found = (re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL) for page in PAGES)
    return [textwrap.dedent(block) for its in found for block in its]


COMMANDS = sorted(
    {
        shlex.join(shlex.split(found[1], comments=True))
        for block in blocks("sh")
        for found in re.finditer(r"(?:^|&& \.venv/bin/)stdetect (.*)", block, re.MULTILINE)
    }
)


@pytest.fixture(scope="module")
def examples(tmp_path_factory, drawn_model):
    folder = tmp_path_factory.mktemp("manual")
    film = draw_film(folder / "labels", shots=4, seed=1)
    events = (folder / "labels/events.csv").read_text()
    (folder / "labels/events.csv").write_text(events + events.partition("\n")[2].replace("drinking", "phoning"))
    shutil.copytree(folder / "labels", folder / "annotations")
    movie = shutil.copy(draw_film(folder / "test-labels", shots=2, seed=2), folder / "movie.mp4")
    for name in ("test-labels/events.csv", "test-labels/videos.csv"):
        (folder / name).write_text((folder / name).read_text().replace("film.mp4", "../movie.mp4"))
    shutil.copytree(film.parent, folder / "films")
    shutil.copy(drawn_model, folder / "drinking.npz")
    hits = stdetect.scan(movie, models=drawn_model, verify=False, cache=False).hits
    for name in ("hits.csv", "found.csv", "stretches.csv"):
        write_hits([replace(hit, video="movie.mp4") for hit in hits], folder / name)
    stdetect.convert(hits, folder / "task.xml")
    passages = read_script(Path(shutil.copy(DEVELOPMENT, folder / "script.txt")))
    perform(passages, Changes(), 0, passages)[0].save(str(folder / "movie.srt"))
    for name, actors in (("train", (0, 1, 2)), ("test", (3,))):
        rows = ["path,action,actor"]
        for clip, action, actor in zip(*drawn_clips.clips("silhouettes", actors), strict=True):
            np.save(folder / f"{action}{actor}.npy", clip)
            rows.append(f"{action}{actor}.npy,{action},{actor}")
        (folder / f"{name}.csv").write_text("\n".join(rows))
    stdetect.classify("csi", train=folder / "train.csv", save=folder / "model.npz")
    return folder


_vector = cache(lambda network, crop, embed=Network.embed: next(embed(network, [crop])))
_embedded = cache(lambda texts, weights, embed=text.embed_texts: embed(texts, weights))


@pytest.fixture(autouse=True)
def as_a_user(examples, network, few_rounds, monkeypatch):
    """Who closes each page at once. Training is cut short, and vectors are kept. Other processes are tested apart."""
    shutil.copytree(examples, ".", dirs_exist_ok=True)
    runner = scan._runner
    monkeypatch.setattr(Network, "embed", lambda _, crops: (_vector(network, crop) for crop in crops))
    monkeypatch.setattr(text, "embed_texts", lambda texts, _: _embedded(tuple(texts), network.weights))
    monkeypatch.setattr(scan, "_runner", lambda settings, *_: runner(settings, None, True))
    monkeypatch.setattr(webbrowser, "open", lambda _: True)
    monkeypatch.setattr(LabellingPage, "wait", lambda _: None)


@pytest.mark.parametrize("command", COMMANDS)
def test_command(command):
    if command.startswith("pose"):
        pytest.importorskip("ai_edge_litert", reason="needs the pose extra")
    result = CliRunner().invoke(app, command)
    assert result.exit_code == 0, (result.output, result.exception)


@pytest.mark.parametrize("code", blocks("python"), ids=lambda code: code.splitlines()[-1].strip()[:40])
def test_python(code, capsys):
    exec(code, {})
    assert capsys.readouterr().out


def test_links_lead_somewhere():
    for page in (*PAGES, ROOT / "cuboids/README.md", ROOT / "annotations/README.md"):
        for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w-]", "", t.lower().replace(" ", "-")) for t in titles], (
                    page.name,
                    anchor,
                )
