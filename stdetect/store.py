"""Where things are kept: the user's models, behind them the shipped ones, and the caches."""

import os
from itertools import count
from pathlib import Path

from platformdirs import user_cache_path, user_data_path

from stdetect.errors import InputError
from stdetect.formats.files import atomic_write

_PACKAGE = Path(__file__).parent
# The wheel carries the folder inside the package; a checkout has it alongside.
SHIPPED = _PACKAGE / "cuboids" if (_PACKAGE / "cuboids").is_dir() else _PACKAGE.parent / "cuboids"
SHIPPED_PRIMER = SHIPPED / "training" / "head-primer.npz"
SHIPPED_BODIES = SHIPPED / "training" / "bodies.npz"
SHIPPED_EVERYDAY = SHIPPED / "training" / "everyday.npy"
SHIPPED_SAMPLES = SHIPPED / "training" / "samples.npz"


def user_models() -> Path:
    return Path(os.environ.get("STDETECT_HOME") or user_data_path("stdetect", appauthor=False)) / "models"


def index_folder() -> Path:
    return Path(os.environ.get("STDETECT_HOME") or user_cache_path("stdetect", appauthor=False)) / "index"


def verifier_cache() -> Path:
    """Not under STDETECT_HOME, as it is the same for every project."""
    return user_cache_path("stdetect", appauthor=False) / "verifier"


def known_models() -> dict[str, Path]:
    """Files by action. A name with a dot in it is an earlier model that was set aside."""
    files = [path for folder in (SHIPPED, user_models()) for path in sorted(folder.glob("*.npz"))]
    return {path.stem: path for path in files if "." not in path.stem}


def model_for(action: str) -> Path:
    if action not in (known := known_models()):
        raise InputError(f"no model for {action}: train one, or choose from {', '.join(known)}")
    return known[action]


def keep_copy(path: Path) -> Path | None:
    """Copy a file that is about to be replaced to the first free name like drinking.1.npz."""
    if not path.exists():
        return None
    copy = next(name for n in count(1) if not (name := path.with_suffix(f".{n}{path.suffix}")).exists())
    with atomic_write(copy) as file:
        file.write(path.read_bytes())
    return copy
