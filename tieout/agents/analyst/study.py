"""Reads a question as a study of series, or finds that it is none."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from itertools import pairwise
from statistics import median_low

from tieout.agents.analyst import names, timing
from tieout.agents.analyst.histories import PERIODIC, History, by_spelling, gather
from tieout.agents.analyst.records import table_of
from tieout.agents.analyst.text import WORDS, Text, cue, phrases
from tieout.agents.analyst.tracks import LEVELS
from tieout.agents.risk.sheets import spreadsheets
from tieout.domain.analysis import Blend
from tieout.domain.question import Question
from tieout.domain.series import Window
from tieout.finance.series import OF_LEVELS
from tieout.finance.series.windows import DAILY, MONTHLY, WEEKLY
from tieout.finance.spelling import key
from tieout.store import Shelf

_FUNCTIONS = {key(names.canonical(phrase)): name for name, said in WORDS["functions"].items() for phrase in said}
_FUNCTION = cue(*WORDS["functions"], table="functions")
_RISK_FREE = cue("risk_free").pattern
_RATE = re.compile(
    rf"{_RISK_FREE}\D{{0,12}}?(?P<after>-?\d+(?:\.\d+)?) ?%|(?P<before>\d+(?:\.\d+)?) ?% ?的?{_RISK_FREE}"
)
_STRANGER = re.compile(
    rf" (?:{'|'.join(names.WORDS['kinds'])}) \w\d? |[^\W\d的和与及跟]{{2}}\d+号|(?<!\d)\d{{6}}(?!\d)"
)
_OF_RETURNS = re.compile(
    r"(?:correlation|volatility) (?:of|between)\b.{0,60}returns|returns? (?:corr|vol)|收益率?的?(?:相关|波动)"
)
_DAY = re.compile(r"(?<![a-z\d])\d\d?(?!\d)|\d{8}")
_SAMPLINGS = {"daily": DAILY, "weekly": WEEKLY, "monthly": MONTHLY}
_STEP_WORDS = {"daily": DAILY, "日": DAILY, "weekly": WEEKLY, "周": WEEKLY, "monthly": MONTHLY, "月": MONTHLY}
_LONGEST_SPACING = {"plain": 35}
_DATED = {"max_drawdown", "highest_level", "lowest_level"}
_FEWEST_FOR_CODE = 8
LEVEL = "level"
"""In place of a function: a level is looked up."""


@dataclass
class Study:
    subjects: list[History] = field(default_factory=list)
    functions: list[str] = field(default_factory=list)
    windows: list[Window] = field(default_factory=list)
    role: str | None = None
    """The kind of level that a highest, lowest or average is of."""
    sampling: int | None = None
    blend: Blend | None = None
    risk_free: Decimal | None = None
    asks: list[str] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)
    strangers: list[str] = field(default_factory=list)
    """Names of series that the documents do not have."""
    leftover: list[str] = field(default_factory=list)
    """Words that no registered function accounts for."""
    said: dict[str, list[str]] = field(default_factory=dict)
    wants_reason: bool = False
    is_open: bool = False
    """It takes generated code."""


def may_be_study(canonical: str) -> bool:
    """Without touching the store."""
    has_day = _DAY.search(canonical)
    is_of_level = names.ROLE.search(canonical) and (has_day or cue("aggregates", "latest").search(canonical))
    return bool(
        _FUNCTION.search(canonical)
        or cue("vague", "fared", "statistics", "high", "low").search(canonical)
        or is_of_level
    )


def is_study(study: Study, question: Question) -> bool:
    if study.wants_reason or not (study.subjects or study.choices) or not (study.functions or study.is_open):
        return False
    if study.functions == [LEVEL]:
        return not study.leftover and _is_tabled(study)
    if any(window.start and window.start == window.end for window in study.windows):
        return False  # A figure on one day is looked up.
    is_clearly_one = study.is_open or (bool(study.windows) and study.functions != ["period_return"])
    return not study.leftover or (is_clearly_one and not question.metrics and not question.wants_reason)


def _is_tabled(study: Study) -> bool:
    """Outside the days that a table of levels covers, a filing may have the figure."""
    ends = [window.end for window in study.windows if window.end]
    return all(
        any(not track.facts for _, track in history.tracks)
        and all(history.levels.dates[0] <= end <= history.levels.dates[-1] for end in ends)
        for history in study.subjects
    )


def read(worded: str, question: Question, shelf: Shelf, today: date, assume: bool = True) -> Study:
    """Unless told not to `assume`, a question that names no series is about the only one there is."""
    text, study = Text(worded), Study()
    histories = [history for history in gather(shelf) if _is_series(history)]
    if not histories:
        return study
    _take_names(text, study, histories, _aliases(question, shelf))
    text.take(cue("reports"))
    study.wants_reason = text.has("why")
    for rate in text.take(_RATE, "risk_free"):
        study.risk_free = Decimal(rate["after"] or rate["before"])
    is_statistic = text.has("statistics")
    study.asks = [name for name in ("week", "day") if text.take(cue(name), "asks")]
    lengths = timing.take_lengths(text, today)
    study.windows = timing.take_dates(text, lengths, today)
    _take_functions(text, study, _has_statements(question, shelf))
    _take_level(text, study)
    _take_look_up(text, study)
    is_aggregate = text.has("aggregates") and bool(study.functions or names.ROLE.search(text.rest))
    if not study.role and text.take(cue("portfolio"), "blend"):
        study.blend = Blend.HELD if text.take(cue("held"), "blend") else Blend.REBALANCED
    _take_ranking(text, study, everyone=histories)
    study.strangers = [found[0].strip() for found in text.take(_STRANGER)]
    study.leftover += text.leftover()
    if study.asks[:1] in (["week"], ["day"]) and not _DATED & set(study.functions):
        study.leftover += text.said["asks"]
    if assume and not (study.subjects or study.choices or study.strangers or study.leftover or question.entities):
        _assume_subject(study, histories, shelf)
    long_enough = any(len(history.levels.dates) >= _FEWEST_FOR_CODE for history in study.subjects)
    study.is_open = bool(study.leftover) and long_enough and (is_statistic or is_aggregate or study.is_open)
    study.said = text.said | {"names": [history.name for history in study.subjects]}
    if study.role:
        _keep_to_role(study)
    return study


def _is_series(history: History) -> bool:
    """Year-end balances in a note are not."""
    gaps = [(later - earlier).days for earlier, later in pairwise(history.levels.dates)]
    is_long = len(gaps) >= (3 if history.role == "plain" else 1)
    return is_long and median_low(gaps) <= _LONGEST_SPACING.get(history.role, 100)


def _has_statements(question: Question, shelf: Shelf) -> bool:
    return any(each.profile.kind in PERIODIC for each in shelf.documents.about(*question.entities))


def _aliases(question: Question, shelf: Shelf) -> dict[str, str]:
    """A table of positions tells which code goes with a name that the question has."""
    squeezed, tables = (
        names.name_key(question.text),
        (table_of(sheet) for sheet in spreadsheets(shelf) if sheet.is_positions),
    )
    coded = {name: code for table in tables for name, code in table.codes.items() if name in squeezed}
    return coded | dict(shelf.aliases)


def _take_names(text: Text, study: Study, histories: list[History], aliases: Mapping[str, str]) -> None:
    meanings = by_spelling(histories, aliases)
    squeezed = re.sub(r"[\W_]+", "", text.rest)
    for found in text.take(names.pattern(spelling for spelling in meanings if spelling in squeezed)):
        meant = meanings[re.sub(r"[\W_]+", "", found[0])]
        if len(meant) > 1:
            study.choices = [history.name for history in meant]
        elif meant[0] not in study.subjects:
            study.subjects.append(meant[0])


def _take_functions(text: Text, study: Study, has_statements: bool) -> None:
    returns_are_operands = _OF_RETURNS.search(text.rest)
    sampled = [(name, found) for name in _SAMPLINGS for found in cue(name).finditer(text.rest)]
    taken = text.take(_FUNCTION, "functions") + ([] if has_statements else text.take(cue("vague"), "functions"))
    said = [key(found[0]) for found in sorted(taken, key=lambda found: found.start())]
    functions = [
        _FUNCTIONS.get(phrase, "annualised_return" if phrase == "cagr" else "period_return") for phrase in said
    ]
    if not functions and not has_statements and text.has("fared"):
        functions, text.said["functions"] = ["period_return"], ["return"]
    for name, found in sampled:
        study.sampling = _SAMPLINGS[name]
        text.use(*found.span())
        text.said["sampling"] = [name]
    for phrase in said:
        if _FUNCTIONS.get(phrase) == "step_volatility":
            study.sampling = next((n for word, n in _STEP_WORDS.items() if phrase.startswith(word)), None)
    if text.take(cue("annualised"), "functions"):
        annual = {"step_volatility": "volatility"} | (
            {"period_return": "annualised_return"} if len(functions) < 2 else {}
        )
        functions = [annual.get(function, function) for function in functions]
    of_returns = {"volatility", "step_volatility", "correlation", "sharpe"} & set(functions)
    if of_returns and (study.sampling or returns_are_operands):
        functions = [function for function in functions if function != "period_return"]
    elif study.sampling and not of_returns:  # "Monthly returns" are many figures.
        study.leftover, study.is_open = list(text.said["sampling"]), True
    study.functions = list(dict.fromkeys(functions))


def _take_level(text: Text, study: Study) -> None:
    """The highest, lowest or average of the very column that it names."""
    if study.functions:
        return
    for role, function in (("high", "highest_level"), ("low", "lowest_level")):
        if text.take(cue(role), "functions"):
            study.functions, study.role = [function], role
            return
    functions = [function for function in OF_LEVELS if cue(function, table="of_levels").search(text.rest)]
    named = [found for found in names.ROLE.finditer(text.rest) if names.role_of(found[0]) in LEVELS]
    if functions and len(named) == 1 and named[0][0] not in WORDS["cues"]["any_price"]:
        study.functions, study.role = functions, names.role_of(named[0][0])
        text.use(*named[0].span(), "functions")
        text.take(cue(*functions, table="of_levels"), "functions")


def _take_look_up(text: Text, study: Study) -> None:
    """A price or NAV on a day, as of one, or the latest. A column that is headed by the subject alone is either."""
    named = [found for found in names.ROLE.finditer(text.rest) if names.role_of(found[0]) in LEVELS]
    are_days = all(
        each.end and each == Window(each.start and each.end, each.end, bool(each.start)) for each in study.windows
    )
    if study.functions or not named or not are_days or not (study.windows or text.has("latest")) or text.has("moved"):
        return
    roles = {names.role_of(found[0]) for found in named}
    subjects = [replace(each, asked=min(roles)) for each in study.subjects]
    if "accumulated" not in roles and "adjusted" not in roles:
        subjects = [own if own.role == "plain" else each for own, each in zip(study.subjects, subjects, strict=True)]
    if len(roles) == 1 and all(each.levels.dates for each in subjects):
        study.functions, study.subjects = [LEVEL], subjects
        for found in named:
            text.use(*found.span(), "functions")
        text.take(cue("latest"), "window")


def _keep_to_role(study: Study) -> None:
    subjects = [replace(history, asked=study.role) for history in study.subjects]
    if all(history.levels.dates for history in subjects):
        study.subjects = subjects
    else:
        study.leftover += study.said["functions"]


def _take_ranking(text: Text, study: Study, everyone: list[History]) -> None:
    if not study.subjects and not study.choices and (text.has("everyone", "which") or study.blend):
        kinds = [kind for kind, words in names.WORDS["kinds"].items() if re.search(phrases(words), text.rest)]
        alike = [history for history in everyone if any(kind in key for kind in kinds for key in history.keys)]
        study.subjects = alike or (everyone if kinds else [])
    if len(study.subjects) > 1 and text.has("which") and len(study.functions) == 1:
        less_is_better = study.functions[0] in ("max_drawdown", "volatility", "step_volatility")
        ends = {"better": "smallest" if less_is_better else "largest", "smallest": "smallest", "largest": "largest"}
        ends["worse"] = "largest" if less_is_better else "smallest"
        study.asks += [end for name, end in ends.items() if text.take(cue(name))][:1]


def _assume_subject(study: Study, histories: list[History], shelf: Shelf) -> None:
    """Only where there is nothing else that the question could be about."""
    sources = {document.id for history in histories for document, _ in history.tracks}
    if len(sources) == len(shelf.documents):
        if len(histories) == 1 or (len(histories) == 2 and study.functions == ["correlation"]):
            study.subjects = histories
        else:
            study.choices = [history.name for history in histories]
