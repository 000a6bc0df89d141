"""Read other tools' files within a size limit, and XML without entities."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, indent, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from stdetect.errors import InputError

MOST_XML_MB = 100


def read_bytes(path: Path, most_mb: int) -> bytes:
    try:
        check_size(path, path.stat().st_size, most_mb)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {(error.strerror or 'cannot be read').lower()}") from error


def check_size(path: Path, size: int, most_mb: int) -> None:
    if size > most_mb << 20:
        raise InputError(f"{path}: is over {most_mb} MB, the limit for such a file")


def parse_xml(data: bytes, path: Path, root_tag: str, kind: str) -> Element:
    try:
        root = fromstring(data)
    except DefusedXmlException as error:
        raise InputError(f"{path}: declares XML entities, which are refused") from error
    except (ParseError, ValueError, LookupError) as error:  # the last two for an encoding that is not known
        raise InputError(f"{path}: is not valid XML ({error})") from error
    if root.tag != root_tag:
        raise InputError(f"{path}: is not {kind}")
    return root


def xml_text(root: Element) -> str:
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def one_line(text: str) -> str:
    """A file name may hold line ends, control characters and stray bytes, which would break out of a field."""
    return re.sub("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]", "?", text)
