"""Markdown: headings, paragraphs, and pipe tables however loosely they are written."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from tieout.domain.blocks import Block, Cell, Table, Text
from tieout.reading.readers.decoding import read_text

_PIPE = re.compile(r"(?<!\\)\|")
_RULE = re.compile(r"\s*:?-+:?\s*")


def read(path: Path) -> list[Block]:
    return parse(read_text(path))


def parse(source: str) -> list[Block]:
    return list(_blocks(_parser().parse(source)))


def _blocks(tokens: list[Token]) -> Iterator[Block]:
    heading, marker = None, ""
    for token in tokens:
        if token.type == "heading_open":
            heading = int(token.tag[1])
        elif token.type == "list_item_open" and token.info:
            marker = f"{token.info}{token.markup} "
        elif token.type == "inline":
            if text := _plain(token):
                yield Text(marker + text, heading=heading)
            heading, marker = None, ""
        elif token.type == "pipe_table":
            if (table := _table(token.content)).cells:
                yield table
        elif token.content.strip():
            yield Text(token.content.strip())


def _plain(inline: Token) -> str:
    parts = (" " if part.type.endswith("break") else part.content for part in inline.children or ())
    return " ".join("".join(parts).split())


def _table(source: str) -> Table:
    rows = [_PIPE.split(line.strip().removeprefix("|")) for line in source.splitlines()]
    rows = [row for row in rows if not all(_RULE.fullmatch(cell) for cell in row if cell)]
    texts = ((_plain(_parser().parseInline(cell)[0]), r, c) for r, row in enumerate(rows) for c, cell in enumerate(row))
    return Table(tuple(Cell(text, row, column) for text, row, column in texts if text))


def _pipe_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Unlike the standard rule, this one needs no separator row and drops no cell of a row that is too long."""
    stop = start
    while stop < end and _PIPE.search(state.src, state.bMarks[stop], state.eMarks[stop]):
        stop += 1
    if stop - start < 2:
        return False
    if not silent:
        state.push("pipe_table", "", 0).content = state.getLines(start, stop, state.blkIndent, False)
        state.line = stop
    return True


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).disable(["code", "reference"])
    parser.block.ruler.after("fence", "pipe_table", _pipe_table, {"alt": ["paragraph"]})
    return parser
