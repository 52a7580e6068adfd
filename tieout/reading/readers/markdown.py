"""Markdown, read as the HTML that it stands for: converters from PDF leave HTML tables in it."""

import re
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

from tieout.domain.blocks import Block
from tieout.reading.readers import html
from tieout.reading.readers.common.decoding import read_text

_PIPE = re.compile(r"(?<!\\)\|")
_RULE = re.compile(r"\s*:?-+:?\s*")


def read(path: Path) -> list[Block]:
    return parse(read_text(path))


def parse(source: str) -> list[Block]:
    return html.parse(_parser().render(source))


def _pipe_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Unlike the standard rule, this one needs no separator row and drops no cell of a row that is too long."""
    stop = start
    while stop < end and _PIPE.search(state.src, state.bMarks[stop], state.eMarks[stop]):
        stop += 1
    if stop - start < 2:
        return False
    if not silent:
        lines = state.getLines(start, stop, state.blkIndent, False).split("\n")
        state.push("html_block", "", 0).content = f"<table>{''.join(map(_row, lines))}</table>"
        state.line = stop
    return True


def _row(line: str) -> str:
    cells = _PIPE.split(line.strip().removeprefix("|"))
    if all(_RULE.fullmatch(cell) for cell in cells if cell):
        return ""
    return f"<tr>{''.join(f'<td>{_parser().renderInline(cell)}</td>' for cell in cells)}</tr>"


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable("strikethrough").disable(["code", "reference"])
    parser.block.ruler.after("fence", "pipe_table", _pipe_table, {"alt": ["paragraph"]})
    return parser
