"""Bytes to blocks: one reader a format."""

from importlib import import_module
from pathlib import Path

from tieout.domain.blocks import Block
from tieout.domain.errors import Unreadable

_READERS = {".pdf": "pdf", ".md": "markdown", ".txt": "markdown", ".png": "image", ".jpg": "image"}


def check_file(path: Path, filename: str) -> None:
    if not path.stat().st_size:
        raise Unreadable(f"{filename} is empty. Upload it again.")
    _reader(filename)


def is_pdf(path: Path, filename: str) -> bool:
    return _reader(filename) == "pdf"


def read_blocks(path: Path, filename: str) -> list[Block]:
    blocks: list[Block] = import_module(f"{__name__}.{_reader(filename)}").read(path)
    return blocks


def _reader(filename: str) -> str:
    if (reader := _READERS.get(Path(filename).suffix.lower())) is None:
        raise Unreadable(f"{filename} is of an unknown format. Upload one of {', '.join(_READERS)}.")
    return reader
