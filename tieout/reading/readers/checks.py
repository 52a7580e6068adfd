"""The limits, checked without parsing, so that a refusal is quick however large the file."""

import io
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import IO
from zipfile import ZipFile, ZipInfo

from tieout.domain import limits
from tieout.domain.errors import TooLarge, Unreadable
from tieout.reading.readers.common.grid import check_cells

_CHUNK_BYTES = 2**22
_XLS_SHEET_SIZE = re.compile(rb"\x00\x02\x0e\x00(..\x00\x00..[\x00\x01]\x00.\x00.[\x00\x01])\x00\x00", re.DOTALL)
_XLS_BYTES_A_CELL = 6
_XML_BYTES_A_CELL = (25, 60)
_DIMENSION = re.compile(rb'dimension ref="A1:([A-Z])(\d{1,7})"')


def size(path: Path) -> None:
    count = path.stat().st_size
    if not count:
        raise Unreadable("The file is empty. Save or download it again.")
    if count > limits.FILE_BYTES:
        raise TooLarge(f"The file is larger than {limits.FILE_BYTES // 2**20} MB. Split it into smaller files.")


def package(path: Path) -> None:
    """XLSX and DOCX. A member cannot unpack to more than it declares."""
    with ZipFile(path) as archive:
        members = archive.infolist()
        if any(member.flag_bits & 1 for member in members):
            raise Unreadable("The file is protected by a password. Save a copy without one and upload that.")
        if sum(member.file_size for member in members) > limits.UNPACKED_BYTES:
            raise TooLarge(
                f"The file unpacks to more than {limits.UNPACKED_BYTES // 2**20} MB. Split it into smaller files."
            )
        count = 0
        for member in members:
            if member.filename.startswith(("xl/worksheets/", "word/document")):
                if 0 < (declared := _declared_cells(archive, member)) <= limits.CELLS - count:
                    count += declared
                    continue
                for chunk in _chunks(archive.open(member)):
                    count += chunk.count(b"</c>") or chunk.count(b":c>") or chunk.count(b"</w:tc>")
                    check_cells(count)


def _declared_cells(archive: ZipFile, member: ZipInfo) -> int:
    """What a sheet says that it spans, if that fits its size. It spares unpacking it."""
    with archive.open(member) as file:
        found = _DIMENSION.search(file.read(2_000))
    cells = (ord(found[1]) - ord("A") + 1) * int(found[2]) if found else 0
    fewest, most = _XML_BYTES_A_CELL
    return cells if fewest * cells <= member.file_size <= most * cells else 0


def xls(path: Path) -> None:
    from xlrd import biffh, open_workbook

    data = path.read_bytes()
    if len(data) > _XLS_BYTES_A_CELL * limits.CELLS:
        sizes = (struct.unpack("<IIHH", record) for record in _XLS_SHEET_SIZE.findall(data))
        check_cells(sum(max(bottom - top, 0) * max(right - left, 0) for top, bottom, left, right in sizes))
        return
    try:
        open_workbook(file_contents=data, on_demand=True, logfile=io.StringIO()).release_resources()
    except biffh.XLRDError as error:
        if "encrypted" not in str(error):
            raise
        raise Unreadable("The file is protected by a password. Save a copy without one and upload that.") from None


def delimited(path: Path) -> None:
    _count(path, b",", b";", b"\t", b"|", and_lines=True)


def marked_up(path: Path) -> None:
    _count(path, b"<td", b"<TD", b"|", b"\t", and_lines=False)


def _count(path: Path, *marks: bytes, and_lines: bool) -> None:
    count = 0
    for chunk in _chunks(path.open("rb")):
        count += max(map(chunk.count, marks)) + (chunk.count(b"\n") if and_lines else 0)
        check_cells(count)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk
