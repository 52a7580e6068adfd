"""Bytes to text, for every format that is text."""

from pathlib import Path

from charset_normalizer import from_bytes

from tieout.domain.errors import Unreadable


def read_text(path: Path) -> str:
    best = from_bytes(
        path.read_bytes(), cp_isolation=["utf_8", "utf_16", "utf_16_le", "gb18030", "big5", "cp1252"]
    ).best()
    if best is None:
        raise Unreadable("The file is not text in a known encoding. Save it as UTF-8 and upload it again.")
    return str(best).lstrip("\ufeff")
