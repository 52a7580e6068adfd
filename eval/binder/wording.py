"""From a fact to a question about it, as someone might put it who has not seen the report."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from random import Random

from eval.binder.corpus import SEEDS, seed_lines
from tieout.agents.binder.labels import clauses, is_cell, is_total, printed, telling
from tieout.agents.binder.learned.features import TRAITS, fields
from tieout.agents.writer.phrases import Phrases
from tieout.domain.document import Document
from tieout.domain.fact import Consolidation, Fact
from tieout.domain.period import Period
from tieout.finance.metrics import bare
from tieout.finance.numbers import find_numbers
from tieout.finance.words import fold, language_of

FRAMES = tomllib.loads((SEEDS / "frames.toml").read_text("utf-8"))
_LONGEST = {"en": 70, "zh": 20}
_NOT_NAME = re.compile(
    r"^(?:note )?\d+\s*[-–—.:]*|\(continued\)|\(续\)"
    r"|(?:分类)?列示|情况表?|明细|披露|如下|^按|期末|本期|发生额|期初|[:|]"
)
_SAYS_NOTHING = re.compile(r"项目|财务报[表告]|statements?\b|following|item\b|notes? to|单位|balance sheets?")


@cache
def paraphrases() -> list[tuple[str, str]]:
    """What is printed, and what may be said for it."""
    lines = (line.split(" = ") for name in ("english.txt", "chinese.txt") for line in seed_lines(name))
    return [(fold(left), other) for left, right in lines for other in right.split(" | ")]


@cache
def _others() -> tuple[re.Pattern[str], dict[str, list[str]]]:
    others = defaultdict(list)
    for left, other in paraphrases():
        others[left].append(other)
    longest_first = sorted(others, key=len, reverse=True)
    return re.compile("|".join(f"(?<![a-z]){re.escape(each)}(?![a-z])" for each in longest_first)), others


def reworded(name: str, random: Random) -> str:
    """With other words for some, one left out of a long name, and now and then a slip."""
    pattern, others = _others()
    name = pattern.sub(lambda found: random.choice(others[found[0]]) if random.random() < 0.65 else found[0], name)
    each = name.split()
    if len(each) > 4 and random.random() < 0.4:
        del each[random.randrange(len(each))]
    if name.isascii() and random.random() < 0.03 and len(word := each[at := random.randrange(len(each))]) > 5:
        each[at] = word[:3] + word[4:]
    return " ".join(each)


def fill(frame: str, document: Document, period: Period | None, random: Random, **slots: str) -> str:
    period, language = period or document.profile.period, language_of(frame)
    during, at = (_in_english if language == "en" else _in_chinese)(period, random)
    when = at if period.is_instant else f"{random.choice(('in', 'for'))} {during}" if language == "en" else during
    company = Phrases(language).company(document)
    return frame.format(company=company, during=during, at=at, when=when, **slots)


def _in_english(period: Period, random: Random) -> tuple[str, str]:
    year, quarter = period.year, period.month // 3
    if period.months == 3 or (period.is_instant and period.month < 12):
        during = random.choice((f"Q{quarter} {year}", f"Q{quarter} FY{year}"))
    elif period.month < 12:
        during = f"H1 {year}" if period.month == 6 else f"the first nine months of {year}"
    else:
        during = random.choice((f"FY{year}", f"FY{year % 100}", f"fiscal {year}", f"FY{year}"))
    return during, random.choice((f"at the end of {during}", f"as of the end of {during}", f"at {during} end"))


def _in_chinese(period: Period, random: Random) -> tuple[str, str]:
    year = random.choice((f"{period.year}年", f"{period.year % 100}年"))
    at = year + (random.choice(("末", "底")) if period.month == 12 else f"{period.month}月{random.choice('末底')}")
    if period.months == 3:
        return f"{year}{'一二三四'[period.month // 3 - 1]}季度", at
    return year + {3: "一季度", 6: "上半年", 9: "前三季度"}.get(period.month, ""), at


class Namer:
    """Names a report's facts by as much as tells each from the others."""

    def __init__(self, facts: Sequence[Fact]) -> None:
        self._amounts: dict[tuple, set] = defaultdict(set)
        for fact in filter(is_cell, facts):
            for key in self._keys(fact):
                self._amounts[key].add(abs(fact.quantity.amount))

    def _keys(self, fact: Fact) -> list[tuple]:
        row, column, above, title = _parts(fact)
        is_parents = fact.basis.consolidation is Consolidation.PARENT
        place = fact.period and fact.period.closes, is_parents, fact.quantity.unit, row, column
        return [place, (*place, above, None), (*place, None, title), (*place, above, title)]

    def name(self, fact: Fact, random: Random) -> str | None:
        language = language_of(fact.source.quote)
        if not is_cell(fact):
            return _of_sentence(fact, language)
        frames, (row, column, above, title) = FRAMES[language], _parts(fact)
        enough = [len(self._amounts[key]) == 1 for key in self._keys(fact)]
        if not (any(enough) or fact.statement) or max(map(len, (row, column, above))) > _LONGEST[language]:
            return None
        needs = (
            0
            if fact.statement and not above.endswith("assets and liabilities")
            else enough.index(True)
            if any(enough)
            else 1
        )
        if not row:
            row = above or (title and random.choice(frames["total"]).format(title=title))
            above = title = ""
        if not row:
            return None
        for other in (column, above if needs in (1, 3) else ""):
            row = random.choice(frames["across"]).format(name=row, other=other) if other else row
        is_bare = len(telling(row)[1]) < (2 if language == "en" else 4) and not fact.statement
        if title and title not in row and (needs > 1 or is_bare or random.random() < 0.3):
            row = random.choice(frames["within"]).format(name=row, title=title)
        return row


def _parts(fact: Fact) -> tuple[str, str, str, str]:
    """Its row, column, the row above and its note's title; each empty if it says nothing."""
    row, column, _, caption, section, chapter = fields(fact)
    language = language_of(fact.source.quote)
    titles = (section, caption, chapter) if language == "en" else (chapter, section, caption)
    titles = (_name(title) for title in titles if not _SAYS_NOTHING.search(title))
    title = next((each for each in titles if each and len(each) <= _LONGEST[language] * 0.6), "")
    is_only_total = is_total(fact) and not telling(row)[1]
    return "" if is_only_total else _name(row), _name(column), _name(fold("".join(fact.parents[-1:]))), title


def says_something(column: str) -> bool:
    """More than its period and unit."""
    return bool(
        _name(
            re.sub(
                r"(?:for the |fiscal )?(?:years?|months?|weeks?) end\w+|as (?:of|at)|consolidated|余额|金额|人数|数量",
                "",
                column,
            )
        )
    )


@cache
def _name(text: str) -> str:
    name = " ".join(_NOT_NAME.sub(" " if text.isascii() else "", bare(text)).split()).strip(" ,.-–—、")
    return name if telling(name)[1] and printed(name).strip() else ""


def _of_sentence(fact: Fact, language: str) -> str | None:
    """Its clause, as far as the first figure."""
    clause = fields(fact)[1]
    first = next(iter(find_numbers(clause)), None)
    if not clauses(fact)[-1] or first is None or abs(first.quantity.amount) != abs(fact.quantity.amount):
        return None
    name = re.sub(
        r"\b(?:the company|the group|we|our|was|were|is|of|to|approximately|totaled|had)\b\s*$",
        "",
        clause[: first.start].strip(),
    )
    name = re.sub(
        r"本?(?:公司|集团)|报告期[内末]|其中|人民币|[为达约]+$|the company'?s?|\b(?:we|our)\b", "", name
    ).strip(" ,:$")
    return name if len(telling(name)[1]) >= (3 if language == "en" else 5) and len(name) <= _LONGEST[language] else None


def frame_for(fact: Fact, random: Random) -> str:
    language = language_of(fact.source.quote)
    frame = random.choice(FRAMES[language][next(kind for kind, has in TRAITS.items() if has(fact))])
    if fact.basis.consolidation is Consolidation.PARENT:
        return frame.replace("，合并口径", "").replace(
            "{name}", "母公司{name}" if language == "zh" else "parent company {name}"
        )
    return frame
