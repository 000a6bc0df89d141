"""Get the pretrained networks' files: from a folder that the user names, else from Hugging Face."""

import hashlib
import logging
import os
from pathlib import Path
from typing import Any, NamedTuple

from stdetect.errors import InputError
from stdetect.progress import bar_style


class Source(NamedTuple):
    """One exact file, as a trained model means nothing on any other weights."""

    owner: str  # for messages
    way_out: str
    repository: str
    revision: str
    name: str
    sha256: str
    subfolder: str = ""  # within the user's folder


_LONGEST_WAIT_S = 24 * 3600
REPOSITORY = "google/siglip-base-patch16-224"
_SIGLIP = (
    "the verifier",
    ", or use --no-verify, which finds less",
    REPOSITORY,
    "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
)
TENSORS = Source(*_SIGLIP, "model.safetensors", "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8")
TOKENIZER = Source(*_SIGLIP, "tokenizer.json", "c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920")
PERSON_TENSORS = Source(
    "the person primer",
    "",
    "facebook/detr-resnet-50",
    "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    "model.safetensors",
    "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81",
    "detr-resnet-50",
)


class Weights:
    def __init__(self, folder: Path | None = None, *, progress: bool = False) -> None:
        named = folder or os.environ.get("STDETECT_WEIGHTS")
        self._folder, self._progress = Path(named) if named else None, progress

    def check_folder(self, source: Source) -> None:
        """A folder that was named must have the file, even if the file is not needed again."""
        if self._folder:
            _in_folder(self._folder, source)

    def file(self, source: Source) -> Path:
        path = _in_folder(self._folder, source) if self._folder else _from_hub(source, self._progress)
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != source.sha256:
                cause = f"damaged, or not the {source.name} of {source.repository}"
                raise InputError(f"{path}: {cause}; replace it{source.way_out}")
        return path


def _in_folder(folder: Path, source: Source) -> Path:
    if not os.access(path := folder / source.subfolder / source.name, os.R_OK) or not path.is_file():
        remedy = f"copy that of {source.repository} there{source.way_out}"
        raise InputError(f"{path.parent}: has no readable {source.name}; {remedy}")
    return path


def _from_hub(source: Source, progress: bool) -> Path:
    from huggingface_hub import constants, hf_hub_download
    from tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, **options: Any) -> None:
            options.update(bar_style(progress), desc=f"Fetching {source.owner}'s {source.name}, once")
            super().__init__(**options)

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # it logs every retry
    # The environment may set a wait so long that the system's clock for sockets overflows.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT_S)
    try:
        path = hf_hub_download(source.repository, source.name, revision=source.revision, token=False, tqdm_class=Bar)
    except Exception as error:  # from the hub, its HTTP client or the disk, with no common base
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise InputError(
            f"{source.repository}: {source.owner}'s {source.name} cannot be fetched from huggingface.co ({cause}); "
            f"name a folder that has it with --weights{source.way_out}"
        ) from error
    return Path(path)
