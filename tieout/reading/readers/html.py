"""HTML, with or without inline XBRL. Nothing is fetched, and no entity of the file's own is expanded."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from lxml import etree
from lxml.etree import _Element as Element

from tieout.domain.blocks import Block, Text
from tieout.domain.errors import Unreadable
from tieout.reading.readers.common import grid, paragraphs
from tieout.reading.readers.common.decoding import read_text
from tieout.reading.readers.common.grid import Draft, Row
from tieout.reading.readers.common.paragraphs import Grid, Run
from tieout.reading.readers.text import parts_of
from tieout.reading.readers.xbrl import Tags

_UNSEEN = {"head", "script", "style", "template", "noscript", "svg", "select", "del", "s", "ix:header", "xml"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *_HEADINGS,
    *("p", "div", "li", "dt", "dd", "ul", "ol", "table", "tr", "td", "th", "caption", "blockquote", "center", "hr"),
    *("pre", "section", "article", "header", "footer", "nav", "figcaption", "body"),
}
_LENGTH = re.compile(r"(-?\d*\.?\d+)(pt|px|em|rem|in|cm|mm|%)?")
_POINTS = {"px": 0.75, "em": 10, "rem": 10, "in": 72, "cm": 28.35, "mm": 2.835, "%": 5}
_LARGEST_SPAN = 1_000


class _Style(NamedTuple):
    hidden: bool = False
    blank: bool = False
    """Unseen, but keeping its place."""
    bold: bool | None = None
    italic: bool | None = None
    raised: bool = False
    indent: float = 0
    breaks_page: bool = False


def read(path: Path) -> list[Block]:
    return parse(read_text(path))


def parse(source: str) -> list[Block]:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True, huge_tree=True)
    root = etree.fromstring(source.replace("\0", "").encode() or b" ", parser)
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise Unreadable("The page's markup is broken or nested too deeply. Save it again from a browser, or as PDF.")
    if root is None:
        return []
    page = _Flow(Tags(root)).read(root)
    return paragraphs.finish(_without_running_heads(page.parts, page.page_breaks))


@dataclass
class _Flow:
    """The paragraphs and tables within one element."""

    tags: Tags | None
    """None within a cell, where nothing is a table."""
    parts: list[Text | Grid] = field(default_factory=list)
    page_breaks: list[int] = field(default_factory=list)
    indent: float | None = None
    """How far the first words are set in."""
    runs: list[Run] = field(default_factory=list)

    def read(self, root: Element) -> "_Flow":
        looks = [(Run(""), 0.0)]
        items: Counter[Element | None] = Counter()
        walk = etree.iterwalk(root, events=("start", "end"))
        for event, element in walk:
            if event == "end":
                looks.pop()
                if element.tag in _BLOCKS or element is root:
                    self._end_paragraph(_HEADINGS.get(element.tag))
                self._add(element.tail if element is not root else None, *looks[-1])
                continue
            style = _style(element.tag, element.get("style", ""))
            look, indent = looks[-1]
            bold, italic = (
                (look.bold if style.bold is None else style.bold),
                (look.italic if style.italic is None else style.italic),
            )
            looks.append((Run("", bold, italic, look.raised or style.raised), indent + style.indent))
            if style.blank or _is_hidden(element) or self._open(element, style):
                walk.skip_subtree()
                continue
            if element.tag == "li" and (parent := element.getparent()) is not None and parent.tag == "ol":
                self._add(f"{_count(parent.get('start'), 10**9) + items[parent]}. ", *looks[-1])
                items[parent] += 1
            self._add(element.text, *looks[-1])
        return self

    def _open(self, element: Element, style: _Style) -> bool:
        """Whether the element has been read whole."""
        if element.tag in _BLOCKS or (element.tag == "br" and not any(run.bold for run in self.runs[-1:])):
            self._end_paragraph(None)
        elif element.tag == "br" or style.indent > 2:
            self.runs.append(Run(" "))
        if style.breaks_page:
            self.page_breaks.append(len(self.parts))
        if self.tags and element.tag == "pre":
            self.parts += parts_of("".join(map(str, element.itertext())))
            return True
        if self.tags and element.tag == "table" and not _holds_tables(element):
            caption = " ".join(_lines(_Flow(None).read(caption)) for caption in element.iterchildren("caption"))
            self.parts.append(Grid(list(_rows(element, self.tags)), caption))
            return True
        return False

    def _add(self, text: str | None, look: Run, indent: float) -> None:
        if text:
            if self.indent is None and text.strip():
                spaces = "".join(run.text for run in self.runs) + text
                self.indent = indent + grid.leading_space(re.sub("[ \t\n]", "", spaces[:100]))
            self.runs.append(Run(text, *look[1:]))

    def _end_paragraph(self, heading: int | None) -> None:
        if self.runs:
            self.parts += paragraphs.paragraph(self.runs, heading)
            self.runs = []


def _holds_tables(table: Element) -> bool:
    """Whether it is a frame around other tables, and not one with a small table in a cell."""
    return any(len(inner.findall(".//tr")) > 1 for inner in table.iterdescendants("table"))


def _rows(table: Element, tags: Tags) -> Iterator[Row]:
    lines = [line for line in table.iter("tr") if next(line.iterancestors("table")) is table and not _is_hidden(line)]
    lines.sort(key=lambda line: next(line.iterancestors()).tag == "tfoot")
    hanging: list[Draft] = []
    for number, line in enumerate(lines):
        hanging = sorted((cell for cell in hanging if number < cell.row + cell.row_span), key=lambda cell: cell.column)
        above, row, column = hanging[::-1], [], 0
        for element in line.iterchildren("td", "th"):
            if _is_hidden(element):
                continue
            while above and above[-1].column <= column:
                column = max(column, above.pop().end)
            cell = Draft("", number, column, _count(element.get("rowspan")), _count(element.get("colspan")))
            if element.text or len(element):
                flow = _Flow(None).read(element)
                cell.text, cell.indent = _lines(flow), flow.indent or 0
                cell.tag = tags.of(element, cell.text)
            if cell.row_span > 1:
                hanging.append(cell)
            if cell.text:
                row.append(cell)
            column = cell.end
        if row:
            yield row


def _lines(flow: _Flow) -> str:
    return "\n".join(part.text for part in flow.parts if isinstance(part, Text))


def _count(attribute: str | None, largest: int = _LARGEST_SPAN) -> int:
    return (
        min(max(int(attribute), 1), largest)
        if attribute and attribute.strip().isdecimal() and len(attribute) < 10
        else 1
    )


def _is_hidden(element: Element) -> bool:
    return _style(element.tag, element.get("style", "")).hidden or element.get("hidden") is not None


@lru_cache(maxsize=4_096)
def _style(tag: str, css: str) -> _Style:
    rules = {name.strip(): value.strip() for name, _, value in (rule.partition(":") for rule in css.lower().split(";"))}
    weight, slant = (
        rules.get("font-weight") or ("bold" if "bold" in rules.get("font", "") else None),
        rules.get("font-style"),
    )
    return _Style(
        hidden=tag in _UNSEEN or rules.get("display", "").startswith("none"),
        blank=rules.get("visibility") == "hidden",
        bold=weight in ("bold", "bolder", "600", "700", "800", "900") if weight else tag in ("b", "strong") or None,
        italic=slant == "italic" if slant else tag in ("i", "em") or None,
        raised=tag == "sup"
        or rules.get("vertical-align") == "super"
        or (rules.get("position") == "relative" and _points(rules.get("top", "")) < 0),
        indent=_left(rules, "padding") + _left(rules, "margin") + _points(rules.get("text-indent", "")),
        breaks_page="always" in (rules.get("page-break-after"), rules.get("page-break-before")),
    )


def _left(rules: dict[str, str], name: str) -> float:
    sides = rules.get(name, "").split() or ["0"]
    return _points(rules.get(f"{name}-left") or sides[3 if len(sides) > 3 else min(len(sides) - 1, 1)])


def _points(length: str) -> float:
    match = _LENGTH.match(length[:20])
    return float(match[1]) * _POINTS.get(match[2], 1) if match else 0


def _without_running_heads(parts: list[Text | Grid], page_breaks: list[int]) -> list[Text | Grid]:
    """Drops the lines that stand beside most page breaks, page number apart."""
    beside = {
        index: re.sub(r"\d+", "", part.text)
        for at in page_breaks
        for index in range(max(at - 1, 0), min(at + 1, len(parts)))
        if isinstance(part := parts[index], Text)
    }
    counts = Counter(beside.values())
    running = {index for index, text in beside.items() if counts[text] > max(len(page_breaks) / 2, 2)}
    return [part for index, part in enumerate(parts) if index not in running]
