"""Running heads, running feet and page numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from tieout.reading.readers.pdf import cues
from tieout.reading.readers.pdf.shapes import Page, Paragraph

_FOLIO = re.compile(r"(?i)[-–— ]*(?:page |第 ?|[A-Z]-)?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:/|of) ?\d{1,4})?[-–— 页頁]*")
_DIGITS = re.compile(r"\d+|\s")
_DEPTH = 4


def find_running(pages: Sequence[Page]) -> set[int]:
    """The `id` of each paragraph that only repeats at the top or bottom of pages."""
    places: dict[tuple[str, int], list[tuple[Page, Paragraph]]] = defaultdict(list)
    running = set()
    for page in pages:
        for side, paragraph in _outermost(page):
            if _FOLIO.fullmatch(paragraph.text) and not cues.YEAR.search(paragraph.text):
                running.add(id(paragraph))
            elif not cues.UNIT.search(paragraph.text) and not cues.STOCK.search(paragraph.text):
                places[_DIGITS.sub("", paragraph.text), side].append((page, paragraph))
    enough = max(min(5, (len(pages) + 1) // 2), 2)
    for found in places.values():
        for series in _series(found):
            if len(series) >= enough:
                # A title is kept where it first appears.
                first_page, first = series[0]
                is_title = first_page.number == 1 or (first.bold and not cues.CONTINUED.search(first.text))
                running.update(id(paragraph) for _, paragraph in series[is_title:])
    return running


def _outermost(page: Page) -> Iterator[tuple[int, Paragraph]]:
    """Short paragraphs at the top (side 0) and the bottom (side 1), with no table or prose outside them."""
    placed = sorted(page.parts, key=lambda part: part.lines[0][1].top if isinstance(part, Paragraph) else part.area.top)
    for side, parts in enumerate((placed[:_DEPTH], placed[: -_DEPTH - 1 : -1])):
        for part in parts:
            if not isinstance(part, Paragraph) or len(part.lines) > 2:
                break
            if side or part.lines[0][1].top < 0.16 * page.frame.height:
                yield side, part


def _series(found: list[tuple[Page, Paragraph]]) -> Iterator[list[tuple[Page, Paragraph]]]:
    """Runs of pages, or of alternate pages, that print it."""
    series = found[:1]
    for page, paragraph in found[1:]:
        if page.number - series[-1][0].number > 2:
            yield series
            series = []
        series.append((page, paragraph))
    yield series
