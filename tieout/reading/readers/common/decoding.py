"""Bytes to text, and text to one spelling of its spaces and accents."""

import re
import unicodedata
from pathlib import Path

import chardet

from tieout.domain.errors import Unreadable

_KNOWN = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "big5hkscs", "cp1252")
_CLOSE = 0.6
_SAMPLE_BYTES = 2**18
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]")
_FIGURES = re.compile(rb"[,;\t\n][-+\d.:/,;\t\r\n ]{3,}|\x1b\[[\d;]*m")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\xad\u200b\u200e\u200f\u2060\ufeff]")


def read_text(path: Path) -> str:
    data = _sample(path.read_bytes())
    # Runs of figures, colour codes and repeated names would drown the few words that tell one encoding from another.
    words = b"\n".join(dict.fromkeys(_FIGURES.split(data)))
    best, *others = chardet.detect_all(
        words, ignore_threshold=True, max_bytes=len(data), include_encodings=_KNOWN, no_match_encoding=None
    )
    if (encoding := best["encoding"]) is None:
        raise Unreadable("The file is not text in UTF-8, UTF-16, GBK, Big5 or Windows-1252. Save it as UTF-8.")
    if others and others[0]["confidence"] > _CLOSE * best["confidence"]:
        raise Unreadable(
            f"The file has too few words to tell whether it is in {encoding} or {others[0]['encoding']}. "
            "Save it as UTF-8."
        )
    try:
        return path.read_text(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise Unreadable("The file is cut short or mixes encodings. Save it again as UTF-8.") from None


def _sample(data: bytes) -> bytes:
    """Of a large file, whole lines from the first that is not ASCII. UTF-16 is plain from its start."""
    if b"\0" in data[:_SAMPLE_BYTES]:
        return data[:_SAMPLE_BYTES]
    first = len(data) > _SAMPLE_BYTES and not data.isascii() and _BEYOND_ASCII.search(data)
    start = data.rfind(b"\n", 0, first.start()) + 1 if first else 0
    return data[start : data.find(b"\n", start + _SAMPLE_BYTES) + 1 or None]


def clean(text: str) -> str:
    """On one line, with single spaces and nothing invisible."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())
