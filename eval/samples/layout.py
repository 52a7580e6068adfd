"""Typesets a report in the Chinese or the US house style.

The first line is `zh` or `en`, a space, and the running header. Each line after it is one of:

    # title    ## section    ### heading    ^ centred    > flush right    --- (new page)    a paragraph
    !a|b  table header       |a|b  row      =a|b  total row

In a table, a cell `<` joins the one to its left and `^` the one above, and spaces before a label indent it.
"""

import re
from collections.abc import Iterator
from itertools import groupby, takewhile
from pathlib import Path
from xml.sax.saxutils import escape

from reportlab import rl_config
from reportlab.lib import colors
from reportlab.lib.enums import TA_CENTER, TA_LEFT, TA_RIGHT
from reportlab.lib.pagesizes import A4, LETTER
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import CondPageBreak, Flowable, PageBreak, Paragraph, SimpleDocTemplate, Spacer, Table

# Binary streams are smaller, and keep git from changing the line endings of what it would take for text.
rl_config.useA85 = False

MARGIN = 62
ROW_MARKS = ("!", "|", "=")
FIGURE = re.compile(r"\$?\(?-?[\d,.]+\)?%?|—")


def use_chinese_font(path: Path) -> None:
    pdfmetrics.registerFont(TTFont("Chinese", str(path)))


class HouseStyle:
    page: tuple[float, float]
    body: ParagraphStyle
    bold: str
    section_alignment: int
    room: int  # the space that a heading needs on its page, in points
    indent = 0

    @property
    def width(self) -> float:
        return self.page[0] - 2 * MARGIN - 12

    def table(self, marks: list[str], rows: list[list[str]]) -> Table:
        raise NotImplementedError

    def text(self, words: str, **changes: object) -> Paragraph:
        return Paragraph(escape(words), self.body.clone("changed", **changes))

    def cell(self, words: str, **changes: object) -> Paragraph:
        indent = 5 * (len(words) - len(words.lstrip()))
        return self.text(words, fontSize=9, leading=12, leftIndent=indent, **changes)

    def line(self, line: str) -> list[Flowable]:
        mark, _, words = line.partition(" ")
        heading = {"fontName": self.bold, "spaceBefore": 9}
        match mark:
            case "---":
                return [PageBreak()]
            case "#":
                return [self.text(words, fontSize=19, leading=30, alignment=TA_CENTER, **heading)]
            case "##":
                return [
                    CondPageBreak(self.room + 20),
                    self.text(words, fontSize=13, alignment=self.section_alignment, **heading),
                ]
            case "###":
                return [CondPageBreak(self.room), self.text(words, fontSize=11, **heading)]
            case "^":
                return [self.text(words, alignment=TA_CENTER)]
            case ">":
                return [self.text(words, alignment=TA_RIGHT, spaceAfter=1)]
        return [self.text(line, firstLineIndent=self.indent)]

    def flowables(self, lines: list[str]) -> Iterator[Flowable]:
        for is_table, group in groupby(lines, key=lambda line: line.startswith(ROW_MARKS)):
            block = [line for line in group if line]
            if is_table:
                yield self.table([row[0] for row in block], [row[1:].split("|") for row in block])
                yield Spacer(0, 8)
            else:
                yield from (flowable for line in block for flowable in self.line(line))


class Chinese(HouseStyle):
    """A4, with every cell ruled."""

    page = A4
    body = ParagraphStyle("zh", fontName="Chinese", fontSize=10.5, leading=18, spaceAfter=5, wordWrap="CJK")
    bold = "Chinese"
    section_alignment = TA_CENTER
    room = 130
    indent = 21

    def table(self, marks: list[str], rows: list[list[str]]) -> Table:
        style = [("GRID", (0, 0), (-1, -1), 0.5, colors.black), ("VALIGN", (0, 0), (-1, -1), "MIDDLE")]
        style += [(side, (0, 0), (-1, -1), 3) for side in ("LEFTPADDING", "RIGHTPADDING")]
        style += [("BACKGROUND", (0, y), (-1, y), colors.gainsboro) for y, mark in enumerate(marks) if mark == "!"]
        for y, row in enumerate(rows):
            style += [("SPAN", (x - 1, y), (x, y)) for x, words in enumerate(row) if words == "<"]
            style += [("SPAN", (x, y - 1), (x, y)) for x, words in enumerate(row) if words == "^"]
        cells = [[self._aligned(words, mark) for words in row] for mark, row in zip(marks, rows, strict=True)]
        body = [row for mark, row in zip(marks, rows, strict=True) if mark != "!"]
        needs = [self._need(column) for column in zip(*body, strict=True)]
        return Table(cells, [self.width * need / sum(needs) for need in needs], style=style)

    def _aligned(self, words: str, mark: str) -> Paragraph:
        alignment = TA_CENTER if mark == "!" else TA_RIGHT if FIGURE.fullmatch(words) else TA_LEFT
        return self.cell(words, alignment=alignment)

    def _need(self, column: tuple[str, ...]) -> float:
        """A column's claim on the page: figures never wrap, and words wrap sooner in a table of figures."""
        widest = max(pdfmetrics.stringWidth(words, self.body.fontName, 9) for words in column)
        return 14 + (max(widest, 38) if any(FIGURE.fullmatch(words) for words in column) else min(widest, 90))


class American(HouseStyle):
    """US Letter, with no grid: a `$` stands in a column of its own, and only headers and totals have a rule."""

    page = LETTER
    body = ParagraphStyle("en", fontName="Times-Roman", fontSize=10.5, leading=14, spaceAfter=7)
    bold = "Times-Bold"
    section_alignment = TA_LEFT
    room = 55

    def table(self, marks: list[str], rows: list[list[str]]) -> Table:
        paddings = {"LEFTPADDING": 1, "RIGHTPADDING": 1, "TOPPADDING": 2, "BOTTOMPADDING": 2}
        style: list[tuple] = [(side, (0, 0), (-1, -1), size) for side, size in paddings.items()]
        style.append(("VALIGN", (0, 0), (-1, -1), "BOTTOM"))
        cells = []
        for y, (mark, (label, *figures)) in enumerate(zip(marks, rows, strict=True)):
            font = self.body.fontName if mark == "|" else self.bold
            cells.append([self.cell(label, fontName=font)])
            for n, words in enumerate(figures):
                x = 3 * n + 2
                if mark == "!":
                    cells[y] += ["", self.cell(words, fontName=font, alignment=TA_CENTER), ""]
                    if words != "<":
                        joined = len(list(takewhile("<".__eq__, figures[n + 1 :])))
                        span = (x, y), (x + 1 + 3 * joined, y)
                        style += [("SPAN", *span), ("LINEBELOW", *span, 0.6, colors.black)]
                else:
                    sign = self.cell("$" if words.startswith("$") else "")
                    cells[y] += ["", sign, self.cell(words.lstrip("$"), alignment=TA_RIGHT)]
                    if mark == "=":
                        style.append(("LINEABOVE", (x, y), (x + 1, y), 0.5, colors.black))
        widths = [9, 8, 52] * (len(rows[0]) - 1)
        return Table(cells, [self.width - sum(widths), *widths], style=style)


def typeset(markup: str, target: Path) -> None:
    first, *lines = markup.strip().splitlines()
    language, _, header = first.partition(" ")
    house = {"zh": Chinese, "en": American}[language]()
    width, height = house.page

    def decorate(canvas: Canvas, document: SimpleDocTemplate) -> None:
        canvas.setFont(house.body.fontName, 8.5)
        canvas.drawCentredString(width / 2, 36, str(document.page))
        if document.page > 1:
            canvas.drawCentredString(width / 2, height - 44, header)
            canvas.setLineWidth(0.4)
            canvas.line(MARGIN, height - 49, width - MARGIN, height - 49)

    margins = dict.fromkeys(("leftMargin", "rightMargin", "topMargin", "bottomMargin"), MARGIN)
    # `invariant` leaves the clock out of the file, so the same inputs give the same bytes.
    document = SimpleDocTemplate(str(target), pagesize=house.page, title=header, author="", invariant=True, **margins)
    document.build(list(house.flowables(lines)), onFirstPage=decorate, onLaterPages=decorate)
