"""Model and sample files."""

import json

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from stdetect import InputError, store
from stdetect.detection.model import load_primer
from stdetect.models import load_model
from stdetect.training.samples import Clip, Example, Look, Samples, Still, load_samples

SHIPPED = store.SHIPPED / "drinking.npz"


def arrays_of(path):
    with np.load(path) as arrays:
        return dict(arrays)


def test_a_model_survives_its_file(tmp_path):
    load_model(SHIPPED).save(tmp_path / "copy.npz")
    np.testing.assert_equal(arrays_of(tmp_path / "copy.npz"), arrays_of(SHIPPED))


def test_shipped_models_share_the_shipped_primer():
    primers = {load_model(path).primer.fingerprint for path in store.known_models().values()}
    assert list(store.known_models()) == ["drinking", "smoking"]
    assert primers == {load_primer(store.SHIPPED_PRIMER).fingerprint}


def with_header(**changes):
    return lambda header: np.frombuffer(json.dumps(json.loads(header.tobytes()) | changes).encode(), np.uint8)


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("header", with_header(version=2), "format version 2"),
        ("header", with_header(format="other"), "not a stdetect model"),
        ("header", with_header(action="../x"), "impossible action"),
        ("cuboid_features", lambda features: features + np.array([0, 0, 0, 0, 0, 0, 40], np.int32), "cuboid"),
        ("primer_features", lambda features: features - np.array([0, 0, 0, 40, 0, 0, 0], np.int32), "primer"),
        ("keyframe_features", lambda features: features | np.array([1, 0, 0, 0, 0, 0, 0], np.int32), "keyframe"),
        ("keyframe_nodes", lambda nodes: np.arange(len(nodes), dtype=np.int32), "keyframe"),
        ("cuboid_directions", lambda directions: directions[:, :8], "cuboid"),
        ("cuboid_votes", lambda votes: votes * np.float32("nan"), "cuboid"),
        ("cuboid_floors", lambda floors: floors[:-1], "cuboid"),
        ("extents", lambda extents: -extents, "durations"),
        ("extents", lambda extents: extents.astype(object), "damaged"),
        ("verifier_weights", lambda weights: weights[:1], "head"),
        ("verifier_bias", lambda bias: bias * np.nan, "head"),
        ("primer_aspect", lambda aspect: 0 * aspect, "box shape"),
    ],
)
def test_an_edited_model_is_refused(name, change, cause, tmp_path):
    arrays = arrays_of(SHIPPED)
    np.savez(tmp_path / "edited.npz", **arrays | {name: change(arrays[name])})
    with pytest.raises(InputError, match=f"edited.npz: .*{cause}"):
        load_model(tmp_path / "edited.npz")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.floats(0, 0.97), st.booleans())
def test_a_damaged_model_is_refused(tmp_path, where, cut_off):
    data = SHIPPED.read_bytes()
    at = int(where * len(data))
    (tmp_path / "damaged.npz").write_bytes(data[:at] + (b"" if cut_off else bytes(200) + data[at + 200 :]))
    with pytest.raises(InputError, match=r"damaged.npz: damaged"):
        load_model(tmp_path / "damaged.npz")


def test_samples_survive_their_file(tmp_path):
    rng = np.random.default_rng(0)
    stills = [Still(rng.integers(0, 16, (22, 22, 8), np.uint8), action, bool(action)) for action in ("", "drinking")]
    clips = [
        Clip(rng.integers(0, 16, (length, 18, 18, 8), np.uint8), rng.integers(0, 3, length), examples)
        for length, examples in ((4, ()), (9, (Example("drinking", 1, 3, 8),)))
    ]
    for cells in (*(still.cells for still in stills), *(clip.cells for clip in clips)):
        cells[..., 6:] = 0
    looks = [Look(b"", action, bool(action), rng.normal(0, 0.02, (2, 768))) for action in ("", "drinking", "")]
    Samples(stills, clips, ["abc"], looks).save(tmp_path / "samples.npz")
    loaded = load_samples(tmp_path / "samples.npz")
    np.testing.assert_equal((loaded.stills, loaded.clips, loaded.videos), (stills, clips, ["abc"]))
    assert [look[:3] for look in loaded.looks] == [look[:3] for look in looks]
    np.testing.assert_allclose([look.vector for look in loaded.looks], [look.vector for look in looks], atol=0.004)
