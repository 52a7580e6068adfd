"""Which format a file has. Its first bytes count for more than its name: terminals save HTML and CSV as .xls."""

import mmap
import re
from enum import StrEnum
from pathlib import Path
from zipfile import ZipFile

from tieout.domain.errors import Unreadable


class Format(StrEnum):
    PDF = "PDF"
    IMAGE = "image"
    HTML = "HTML"
    DOCX = "DOCX"
    XLSX = "XLSX"
    XLS = "XLS"
    CSV = "CSV"
    MARKDOWN = "Markdown"
    TEXT = "text"
    JSON = "JSON"


_TEXT_SUFFIXES = {
    Format.HTML: ".html .htm .xhtml",
    Format.CSV: ".csv .tsv .tab .xls .xlsx",
    Format.MARKDOWN: ".md .markdown",
    Format.TEXT: ".txt .text",
    Format.JSON: ".jsonl .ndjson .json",
}
_BINARY_SUFFIXES = ".pdf .docx .xlsm .png .jpg .jpeg .tif .tiff .bmp .webp"
_IMAGE = re.compile(rb"\x89PNG|\xff\xd8\xff|II\*\x00|MM\x00\*|BM.{4}\x00{4}|RIFF.{4}WEBP", re.DOTALL)
_MARKUP = re.compile(rb"<(?:!doctype html|html|body|table)[\s>]", re.IGNORECASE)
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_ACCEPTED = (
    "Upload PDF, an image, HTML, DOCX, XLSX, XLS, CSV, TSV, Markdown, text or JSON Lines, under its usual ending."
)


def detect(path: Path, filename: str) -> Format:
    with path.open("rb") as file:
        head = file.read(4096)
    suffix = Path(filename).suffix.lower()
    if head.startswith(b"PK\x03\x04"):
        return _package_format(path)
    if head.startswith(_OLD_OFFICE):
        return _old_office_format(path, suffix)
    if head.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in head):
        return Format.PDF
    if _IMAGE.match(head):
        return Format.IMAGE
    return _text_format(head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n"), suffix)


def _package_format(path: Path) -> Format:
    with ZipFile(path) as package:
        members = package.namelist()
    if "xl/workbook.xml" in members:
        return Format.XLSX
    if any(re.fullmatch(r"word/document\d?\.xml", member) for member in members):
        return Format.DOCX
    raise Unreadable(f"The file is a ZIP archive that is neither XLSX nor DOCX. {_ACCEPTED}")


def _old_office_format(path: Path, suffix: str) -> Format:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if data.find("EncryptedPackage".encode("utf-16-le")) >= 0:
            raise Unreadable("The file is protected by a password. Save a copy without one and upload that.")
    if suffix in (".doc", ".docx", ".wps", ".ppt", ".msg"):
        raise Unreadable("The file is in an old Office format. Save it as DOCX or PDF and upload that.")
    return Format.XLS


def _text_format(head: bytes, suffix: str) -> Format:
    named = next((kind for kind, suffixes in _TEXT_SUFFIXES.items() if suffix in suffixes.split()), None)
    if suffix in _BINARY_SUFFIXES.split():
        raise Unreadable(
            f"The file is named {suffix} but is damaged or holds something else. Download or save it again."
        )
    if named is not Format.MARKDOWN and head.startswith(b"<") and _MARKUP.search(head):
        return Format.HTML
    if named is Format.CSV and head.startswith((b"<?xml", b"MIME-Version")):
        raise Unreadable("The file is an XML spreadsheet or a web archive. Open it in Excel and save it as XLSX.")
    if named is None:
        raise Unreadable(
            f"{f'Files ending in {suffix}' if suffix else 'Files with no ending'} cannot be read. {_ACCEPTED}"
        )
    return named
