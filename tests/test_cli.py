import signal
import subprocess
import sys
from pathlib import Path

import pytest

from stdetect.cli.display import time_code
from stdetect.formats.hits import read_hits


def test_help_loads_no_heavy_library():
    code = "import sys, stdetect.cli; print({'numpy', 'numba', 'av', 'cv2', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_demo_finds_its_drinks(command):
    run = command("demo", "--keep", "kept")
    assert run.returncode == 0, run.stderr
    row = next(line.split() for line in run.stdout.splitlines() if line.startswith("drinking  cuboid"))
    assert float(row[3]) > 0.9
    assert Path("kept/precision-recall.png").is_file()
    assert "already in use" in command("demo", "--keep", "kept").stderr


def test_scan_then_evaluate(command, unseen_film, drawn_model, unseen_hits):
    flags = "--top", "4", "--output", "hits.csv", "--no-verify", "--no-cache"
    scan = command("scan", unseen_film, "--model", drawn_model, *flags)
    assert read_hits(Path("hits.csv")) == unseen_hits[:4]
    assert time_code(unseen_hits[0].keyframe_s) in scan.stdout.splitlines()[3]
    assert "Scanning: 100%" in scan.stderr and str(drawn_model) in scan.stderr
    evaluate = command("evaluate", "hits.csv", "--annotations", unseen_film.parent)
    assert evaluate.stdout.splitlines()[2].split() == ["drinking", "moment", "4", "1.000", "1.00", "1.00", "1.00"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("scan gone.mp4", "gone.mp4: no such file"),
        ("scan -- -x.mp4", "-x.mp4: no such file"),
        ("scan junk.csv", "junk.csv: not a video"),
        ("scan gone.mp4 --action juggling", "no model for juggling: train one, or choose from drinking, smoking"),
        ("scan gone.mp4 --model junk.csv", "junk.csv: damaged, or not a stdetect model"),
        ("scan gone.mp4 --output nowhere/hits.csv", "nowhere/hits.csv: the folder nowhere does not exist"),
        ("scan gone.mp4 --output gone.mp4", "gone.mp4: the name must end in .csv or .json"),
        ("scan gone.mp4 --top 0", "top must be at least 1"),
        ("scan gone.mp4 --min-score 50", "the least score is a probability"),
        ("index clear gone.mp4", "gone.mp4: is not in the index"),
        ("train juggling", "annotations/events.csv: juggling has 0 labelled events"),
        ("train drinking --annotations junk.csv", "junk.csv: the header lacks video"),
        ("evaluate", "annotations: no such file"),
    ],
)
def test_bad_input_gets_one_line(command, arguments, message):
    Path("junk.csv").write_text("junk\n")
    run = command(*arguments.split())
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (1, "", 1)
    assert run.stderr.startswith(f"stdetect: {message}")


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize("job", ["scan", "train"])
def test_ctrl_c_leaves_nothing(job, training_film, tmp_path):
    scan = ["scan", training_film, "--no-priming", "--no-verify", "--no-cache", "--output", "hits.csv"]
    arguments = scan if job == "scan" else ["train", "drinking", "--no-verify", "--output", "model.npz"]
    with subprocess.Popen([sys.executable, "-m", "stdetect", *arguments], stderr=subprocess.PIPE) as process:
        process.stderr.read(20)  # the progress bar has appeared
        process.send_signal(signal.SIGINT)
        said = process.stderr.read().decode()
    assert process.returncode == 130
    assert said.endswith("stdetect: interrupted\n") and "Traceback" not in said
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("seconds", "code"), [(0, "0:00:00.00"), (59.999, "0:01:00.00"), (3725.5, "1:02:05.50")])
def test_time_codes(seconds, code):
    assert time_code(seconds) == code
