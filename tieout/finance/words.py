"""Text as it is compared: one spelling, and the same terms for labels, passages and questions."""

import re
import threading
import unicodedata
from functools import cache, lru_cache

import opencc
import Stemmer

HANZI = "\u3400-\u9fff"
_HANZI = re.compile(f"[{HANZI}]")
_TOKEN = re.compile(f"[{HANZI}]+|\\d+(?:[.,]\\d+)*|[a-z]+(?:&[a-z]+)?")
_per_thread = threading.local()


def has_hanzi(text: str) -> bool:
    return not text.isascii() and _HANZI.search(text) is not None


def language_of(text: str) -> str:
    return "zh" if has_hanzi(text) else "en"


def fold(text: str) -> str:
    """Lower case, half width and Simplified Chinese."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", text).translate(_simplified()).replace("’", "'").lower()


def terms(text: str) -> list[str]:
    """English stems, numbers without separators, and overlapping pairs of hanzi."""
    found: list[str] = []
    for token in _TOKEN.findall(fold(text)):
        if token.isascii():
            found.append(stem(token))
        else:
            found += [token[start : start + 2] for start in range(max(len(token) - 1, 1))]
    return found


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    if not hasattr(_per_thread, "stemmer"):  # A stemmer is not thread-safe.
        _per_thread.stemmer = Stemmer.Stemmer("english")
    return str(_per_thread.stemmer.stemWord(word.replace(",", "")))


@cache
def _simplified() -> dict[int, str]:
    """By character, which keeps offsets and is many times faster than converting phrases."""
    hanzi = [chr(code) for code in range(0x4E00, 0xA000)]
    converted = opencc.OpenCC("t2s").convert("\n".join(hanzi)).split("\n")
    return {ord(old): new for old, new in zip(hanzi, converted, strict=True) if old != new}
