"""Labelled examples: questions worded from the seeds, and the ordinary questions of our own sets."""

import json
import random
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

from eval.parser import grammar
from tieout.agents.parser.features import unit_of
from tieout.agents.parser.labels import IDLE, OF_QUERY, TIMES, UNSAID, Kind
from tieout.agents.parser.lexer import Token, lex
from tieout.agents.router import learned
from tieout.agents.understanding.companies import Directory, directory
from tieout.domain.document import Document, Profile, State
from tieout.domain.document import Kind as DocumentKind
from tieout.domain.period import Period
from tieout.finance import chinese, vocabulary
from tieout.finance.formulas import FORMULAS
from tieout.finance.metrics import METRICS
from tieout.finance.words import has_hanzi

SETS = Path(__file__).parents[1] / "sets"
LANGUAGES = ("en", "zh")
NOW = datetime(2026, 3, 1, tzinfo=UTC)
COMPANIES = {
    # Some open with an ordinary word, as real names do.
    "en": (
        *(
            "Norvale Energy",
            "Norvale Foods",
            "Harlowe Freight",
            "Tamsin Tools",
            "Corvane Pharma",
            "Ardent Peak Software",
        ),
        *(
            "Brightmoor Inc",
            "Eastmere Logistics",
            "Best Harbor Stores",
            "First Kestrel Bank",
            "Target Line Ltd",
            "QLX",
            "Orrin Telecom",
            "Wexcombe Hotels",
        ),
        *("Block Ridge Mining", "Top Sail Marine", "Total Vane Systems", "Gap Creek Water", "Rank Holt Leisure"),
    ),
    "zh": (
        "澄川医疗",
        "澄川科技",
        "岚图新材",
        "松涛食品",
        "云栖软件",
        "澄岳生物",
        "北辰三七",
        "华岭药业",
        "平均达股份",
        "青岚股份",
        "沅湛电子",
        "望岚实业",
    ),
}
_KINDS = {Kind.SCREEN: 58, Kind.TABLE: 15, Kind.EDIT: 13, Kind.NONE: 8, Kind.LOOKUP: 6}
_WRITTEN_SHARE, _CLIPPED_SHARE = 0.2, 0.15
_NUMBERS = (10, 10, 20, 20, 5, 30, 50, 15, 25, 100, 1, 2, 3, 8, 13, 2.5, 40, 60, 70, 500)
_COMMON = (
    *("revenue", "revenue", "revenue", "net_profit", "net_profit", "net_profit_parent", "operating_cash_flow"),
    *("total_assets", "rd_expenses", "free_cash_flow", "operating_profit", "cash", "total_debt", "capex", "inventory"),
    *("gross_margin", "net_margin", "roe", "debt_ratio", "operating_margin", "current_ratio", "eps_diluted"),
)
_UNITS = {
    "money": ("money", "people", "shares", "count"),
    "percent": ("percent",),
    "ratio": ("other", "days", "per_share"),
}
_VALUES = {"money": "{amt}", "percent": "{pct}", "ratio": "{num}"}
_OF_ROUTE = {
    "fact": (Kind.NONE, Kind.LOOKUP),
    "calculation": (Kind.NONE, Kind.LOOKUP),
    "trend": (Kind.NONE, Kind.TABLE),
    "comparison": (Kind.NONE, Kind.LOOKUP, Kind.TABLE, Kind.SCREEN),
}


class Example(NamedTuple):
    text: str
    tokens: list[Token]
    kinds: tuple[Kind, ...]
    """Any of these is right."""
    roles: tuple[str, ...] = ()
    """Empty where only the kind is known."""
    opens: tuple[bool, ...] = ()


@cache
def companies(names: tuple[str, ...] = (*COMPANIES["en"], *COMPANIES["zh"])) -> Directory:
    profiles = (Profile(name, kind=DocumentKind.ANNUAL, period=Period(2025)) for name in names)
    return directory([Document(f"d_{at}", "", State.EFFECTIVE, NOW, NOW, each) for at, each in enumerate(profiles)], {})


def worded(count: int, seed: int, lots: range = range(100), needing: range | None = None) -> Iterator[Example]:
    """From the seeds whose lot is in `lots`. With `needing`, only questions that use a seed of those lots."""
    chance = random.Random(seed)
    banks = {
        language: {
            name: [each for each in seeds if each.lot is None or each.lot in lots] or seeds[:1]
            for name, seeds in grammar.read(language).items()
        }
        for language in LANGUAGES
    }
    while count:
        language, kind = chance.choices(LANGUAGES, (58, 42))[0], chance.choices(list(_KINDS), list(_KINDS.values()))[0]
        wording = grammar.Wording(banks[language], _maker(language, chance), chance)
        is_written = f"written_{kind}" in banks[language] and chance.random() < _WRITTEN_SHARE
        asked = f"written_{kind}" if is_written else kind.value
        for section, share in (("opener", 0.16), ("opener", 0.02), (asked, 1), ("closer", 0.12)):
            if chance.random() < share:
                wording.say(section)
                wording.phrases.append(grammar.Phrase(" " if language == "en" else "", IDLE, 0))
        if needing is None or any(lot in needing for lot in wording.lots):
            count -= 1
            is_clipped = language == "en" and kind in (Kind.SCREEN, Kind.TABLE) and chance.random() < _CLIPPED_SHARE
            phrases = _clipped(wording.phrases, chance) if is_clipped else wording.phrases
            yield _labelled(_roughened(phrases, language, chance), kind)


def ordinary() -> Iterator[tuple[str, Example]]:
    """Each with the name of its set. Only their kind is known, and that only in part."""
    for text, label in learned.examples().items():
        kinds = _OF_ROUTE.get(label, (Kind.NONE, Kind.EDIT) if label.startswith("chat") else (Kind.NONE,))
        yield "routing", Example(text, lex(text, companies()), kinds)
    for file in sorted(each for each in SETS.glob("*/questions.jsonl") if "blind" not in each.parent.name):
        cases = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
        named = companies(tuple(sorted({each["company"] for each in cases if each.get("company")})) or COMPANIES["en"])
        for case in (
            cases if "pages" not in file.parent.name else cases[::8]
        ):  # Asked of one page, where none is a screen.
            kinds = _OF_ROUTE.get(case.get("route") or "fact", (Kind.NONE,))
            kinds += (Kind.EDIT,) if case.get("history") else ()
            yield file.parent.name, Example(case["question"], lex(case["question"], named), kinds)


def unit_for(metric: str) -> str:
    """The name under which seeds draw another metric like it."""
    return next((name for name, units in _UNITS.items() if unit_of(metric) in units), "money")


def _maker(language: str, chance: random.Random) -> Callable[[str], str | None]:
    """Makes up what seeds leave open. A value fits the last metric named, and years rise."""
    unit, year = "money", chance.randint(2016, 2023)

    def made_up(name: str) -> str | None:
        nonlocal unit, year
        if name in _UNITS:
            unit = name
            common, every = _metrics(name, language)
            names = chance.choice(common if chance.random() < 0.6 else every)
            return names[0] if chance.random() < 0.3 else chance.choice(names)
        if name in ("year", "yy"):
            year = min(year + chance.choice((1, 1, 2, 3)), 2029)
            return str(year if name == "year" else year % 100)
        if name == "company":
            company = chance.choice(COMPANIES[language if chance.random() < 0.95 else chance.choice(LANGUAGES)])
            is_whole = chance.random() < 0.6 or company.startswith(("Best", "Top", "Total", "First", "Rank", "平均"))
            return company if is_whole else company.split()[0] if company.isascii() else company[:2]
        makers: dict[str, Callable[[], str]] = {
            "x": lambda: _VALUES[unit],
            "number": lambda: str(chance.choice(_NUMBERS)),
            "word": lambda: chance.choice(_nouns(language)),
            "Word": lambda: chance.choice(_nouns(language)).title(),
            "chat": lambda: chance.choice(_chat(language)),
        }
        return makers[name]() if name in makers else None

    return made_up


@cache
def _metrics(unit: str, language: str) -> tuple[list[list[str]], list[list[str]]]:
    """The names of the commonest metrics of a unit, and of all."""
    names = {key: [*each.names.values(), *each.asked] for key, each in METRICS.items()}
    names |= {key: [*names.get(key, ()), *each.names] for key, each in FORMULAS.items()}
    fitting = {
        key: [each for each in found if has_hanzi(each) == (language == "zh") and "*" not in each]
        + [each.upper() for each in (key.partition("_diluted")[0], *found) if each.isascii() and len(each) == 3]
        for key, found in names.items()
        if unit_of(key) in _UNITS[unit]
    }
    fitting = {key: found for key, found in fitting.items() if found}
    return [fitting[key][:6] for key in _COMMON if key in fitting], list(fitting.values())


@cache
def _nouns(language: str) -> list[str]:
    """Words that reports use and the seeds do not, to stand for whatever the seeds did not think of."""
    seeds = " ".join(file.read_text("utf-8") for file in (grammar.SEEDS / language).glob("*.txt")).lower()
    text = " ".join([*(example.text for _, example in ordinary()), str(vocabulary.load("topics"))])
    if language == "en":
        words = set(re.findall(r"\b[a-z]{5,}\b(?<!ed)(?<!ly)(?<!ing)", text))
    else:
        words = {text[start:end] for start, end, tag in chinese.tagged(text) if tag[0] == "n" and end - start > 1}
    return sorted(word for word in words if word not in seeds and has_hanzi(word) == (language == "zh"))


@cache
def _chat(language: str) -> list[str]:
    polite = (text for text, label in learned.examples().items() if label in ("chat.greeting", "chat.thanks"))
    return [text for text in polite if has_hanzi(text) == (language == "zh")]


@cache
def _fillers(language: str) -> list[str]:
    wording = grammar.Wording(grammar.read(language), lambda _: None, random.Random(0))
    for _ in range(100):
        wording.say("filler")
    return [phrase.text for phrase in wording.phrases]


def _clipped(phrases: Sequence[grammar.Phrase], chance: random.Random) -> list[grammar.Phrase]:
    """As in a note to oneself, with half the idle words left out."""

    def kept(word: re.Match[str]) -> str:
        return word[0] if chance.random() < 0.5 else ""

    return [each._replace(text=re.sub(r"[\w']+", kept, each.text)) if each.role == IDLE else each for each in phrases]


def _roughened(phrases: Sequence[grammar.Phrase], language: str, chance: random.Random) -> list[grammar.Phrase]:
    """As people type: with slips, words left out, and any case or closing mark."""
    rough, is_careless, case = [], chance.random() < 0.15, chance.random()
    for phrase in phrases:
        text = phrase.text
        if is_careless and phrase.role == IDLE and text.strip() not in ("", ",", "、", "，") and chance.random() < 0.15:
            text = " " * (language == "en")
        elif is_careless and phrase.role not in ("company", "peer", "without") and chance.random() < 0.2:
            text = re.sub(r"[a-z]{6,}", lambda word: _slip(word[0], chance), text, count=1)
        if phrase.role == IDLE and chance.random() < 0.02 and (language == "zh" or text.endswith(" ")):
            text += chance.choice(_fillers(language)) + " " * (language == "en")
        rough.append(phrase._replace(text=text.lower() if case < 0.15 else text))
    if case > 0.5 and (first := next((at for at, each in enumerate(rough) if each.text.strip()), None)) is not None:
        text = rough[first].text.lstrip()
        rough[first] = rough[first]._replace(text=text[0].upper() + text[1:])
    return [*rough, grammar.Phrase(chance.choice(("", "?", "?", "." if language == "en" else "。")), IDLE, 0)]


def _slip(word: str, chance: random.Random) -> str:
    at = chance.randrange(1, len(word) - 1)
    return word[:at] + chance.choice(("", word[at] * 2)) + word[at + 1 :]


def _labelled(phrases: Sequence[grammar.Phrase], kind: Kind) -> Example:
    text, owners = "", []
    for phrase in phrases:
        piece = re.sub(" +", " ", phrase.text)
        piece = piece.lstrip() if text[-1:] in ("", " ") else piece
        text, owners = text + piece, [*owners, *[phrase] * len(piece)]
    tokens = lex(text, companies())
    if kind is Kind.NONE:
        return Example(text, tokens, (kind,))
    spans = [owners[token.start : token.end] for token in tokens]
    own = [next((each for each in span if each.role != IDLE), span[0]) for span in spans]
    # A date alone makes no clause: it goes with the next, or else with the last.
    whole = sorted({each.clause for each in own if each.role not in (IDLE, *OF_QUERY, *TIMES)}) or [0]
    opens, last = [], None
    for each in own:
        clause = last if each.role in (IDLE, *OF_QUERY) else next((at for at in whole if at >= each.clause), whole[-1])
        opens.append(last is not None and clause != last)
        last = clause
    roles = tuple(each.role for each in own)
    is_named = "company" in roles and kind in (Kind.SCREEN, Kind.TABLE) and UNSAID not in roles
    return Example(text, tokens, (Kind.SCREEN, Kind.TABLE) if is_named else (kind,), roles, tuple(opens))
