"""Get SigLIP's files: from a folder that the user names, else from Hugging Face."""

import hashlib
import logging
import os
from pathlib import Path
from typing import Any

from stdetect.errors import InputError
from stdetect.progress import bar_style

REPOSITORY = "google/siglip-base-patch16-224"
_REVISION = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"
TENSORS, TOKENIZER = "model.safetensors", "tokenizer.json"
# A trained head means nothing on any other weights.
_SHA256 = {
    TENSORS: "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
    TOKENIZER: "c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920",
}
_WAY_OUT = "or use --no-verify, which finds less"


class Weights:
    def __init__(self, folder: Path | None = None, *, progress: bool = False) -> None:
        named = folder or os.environ.get("STDETECT_WEIGHTS")
        self._folder, self._progress = Path(named) if named else None, progress
        if self._folder:
            _in_folder(self._folder, TENSORS)

    def file(self, name: str) -> Path:
        path = _in_folder(self._folder, name) if self._folder else _from_hub(name, self._progress)
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != _SHA256[name]:
                raise InputError(f"{path}: damaged, or not the {name} of {REPOSITORY}; replace it, {_WAY_OUT}")
        return path


def _in_folder(folder: Path, name: str) -> Path:
    if not os.access(path := folder / name, os.R_OK) or not path.is_file():
        raise InputError(f"{folder}: has no readable {name}; copy that of {REPOSITORY} there, {_WAY_OUT}")
    return path


def _from_hub(name: str, progress: bool) -> Path:
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, **options: Any) -> None:
            options.update(bar_style(progress), desc=f"Fetching the verifier's {name}, once")
            super().__init__(**options)

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # it logs every retry
    try:
        return Path(hf_hub_download(REPOSITORY, name, revision=_REVISION, token=False, tqdm_class=Bar))
    except Exception as error:  # from the hub, its HTTP client or the disk, with no common base
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise InputError(
            f"{REPOSITORY}: the verifier's {name} cannot be fetched from huggingface.co ({cause}); "
            f"name a folder that has it with --weights, {_WAY_OUT}"
        ) from error
