"""Text files, and the words in them."""

import re
import unicodedata
from pathlib import Path

from stdetect.errors import InputError
from stdetect.formats.documents import read_bytes

MOST_MB = 10  # a feature's screenplay or subtitles have about 0.2


def read_plain_text(path: Path) -> str:
    """Letters in an older encoding are lost, which costs a few words their match and nothing more."""
    text = read_bytes(path, MOST_MB).decode("utf-8-sig", "replace")
    if "\0" in text:
        raise InputError(f"{path}: is not UTF-8 text; save it as that")
    return "\n".join(text.splitlines())


def words(text: str) -> list[str]:
    """Without case, accents or apostrophes, on which a screenplay and its subtitles seldom agree."""
    plain = re.sub("['`\u2018\u2019\ufffd\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return re.findall(r"[^\W_]+", plain)
