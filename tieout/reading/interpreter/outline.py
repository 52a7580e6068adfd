"""Where each block stands: its section, whose accounts it is in, and what the text around a table says of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from tieout.domain.blocks import Block, Table, Text
from tieout.reading.interpreter.cues import NUMBERING, SCOPE, plain
from tieout.reading.interpreter.measures import NONE, Measure, stated

SHORT = 120
"""Longer than this, a line is prose and not a title."""
_LEAD_BLOCKS = 8


@dataclass(frozen=True, slots=True)
class Setting:
    section: tuple[str, ...]
    of_parent: bool
    lead: tuple[str, ...] = ()
    """The texts that introduce a table, the nearest first."""
    measure: Measure = NONE


def outline(blocks: Sequence[Block]) -> list[Setting]:
    settings: list[Setting] = []
    headings: list[tuple[int, str]] = []
    setting = Setting((), False)
    standing = previous = NONE
    only_table = sum(isinstance(block, Table) for block in blocks) == 1
    for at, block in enumerate(blocks):
        if isinstance(block, Table):
            lead = _lead(blocks, at)
            measure = _declared(lead)
            if measure.scale is None and only_table:
                measure = measure.over(_declared([each.text for each in blocks if isinstance(each, Text)]))
            if measure.scale is None and all(len(text) < SHORT for text in lead) and measure.unit is None:
                measure = previous
            previous = measure
            settings.append(Setting(setting.section, setting.of_parent, lead, measure.over(standing)))
            continue
        if block.heading is not None:
            headings = [each for each in headings if each[0] < block.heading] + [(block.heading, block.text)]
            section = tuple(text for _, text in headings)
            setting = Setting(section, any("parent" in SCOPE(text) for text in section))
            previous = NONE
        if len(block.text) < 3 * SHORT and stated(block.text).scale is not None and "standing" in SCOPE(block.text):
            standing = stated(block.text)
        settings.append(setting)
    return settings


def caption(lead: Sequence[str]) -> str:
    """The nearest text that says what a table is: its title, or the sentence that introduces it."""
    for text in lead:
        if "适用" in text and len(text) < 20:
            continue
        if len(text) > SHORT:
            if text.rstrip().endswith((":", "：")) or "table" in text or "表" in text[-60:]:
                return last_sentence(text)
        elif stated(text) == NONE or len(plain(text).partition("(")[0].partition("单位")[0]) > 3:
            return text
    return ""


def last_sentence(text: str) -> str:
    start = max(text.rfind(". ", 0, -2) + 1, text.rfind("。", 0, -1) + 1)
    return text[start:].strip()[-300:]


def _lead(blocks: Sequence[Block], at: int) -> tuple[str, ...]:
    """Back to the table before, or to the heading of the section and any lines of title just above that."""
    table = blocks[at]
    lead = [table.caption] if isinstance(table, Table) and table.caption else []
    headed = False
    for block in reversed(blocks[max(at - _LEAD_BLOCKS, 0) : at]):
        if isinstance(block, Table) or (headed and (len(block.text) > SHORT or block.text.endswith((".", "。")))):
            break
        lead.append(block.text)
        if block.heading is not None:
            if NUMBERING.match(plain(block.text)):
                break
            headed = True
    return tuple(lead)


def _declared(texts: Sequence[str]) -> Measure:
    found = NONE
    for text in texts:
        measure = stated(text)
        if len(text) <= SHORT or measure.scale:
            found = found.over(measure)
        if found.scale is not None:
            break
    return found
