"""The cues in what a question really asks, as against what it quotes, dismisses or gives as background."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product

from tieout.agents.router.names import nameless
from tieout.domain.question import Question
from tieout.finance import spelling, vocabulary
from tieout.finance.formulas import FORMULAS
from tieout.finance.metrics import METRICS
from tieout.finance.words import fold

Cues = frozenset[str]

_QUOTED = re.compile(
    r"“[^“”]{1,200}”|\"[^\"]{1,200}\"|「[^「」]{1,200}」|《[^《》]{1,200}》|(?<!\w)['‘][^'‘]{1,200}'(?!\w)"
)
_CLAUSE_END = re.compile(r"[;!?。\n—]|[,.:](?!\d)| - ")
_CHOICE = re.compile(r"\{([^{}]*)\}")
_LETTER = re.compile(r"[^\W_]")
_PLEASANTRIES = {"greeting", "thanks", "about", "filler"}
_SUMS = ("add", "subtract", "multiply")
_FIRM_ANCHORS = {"metric", "period", "filing", "subject"}
_ANCHORS = _FIRM_ANCHORS | {"business", "results"}
_QUESTION_WORDS = {"how_much", "what_figure", "why", "which"}
_ASKING = _QUESTION_WORDS | {"explain", "disclosure", "calculate", "filing", "results"}


def read(question: Question) -> tuple[Cues, str]:
    """The cues, and the text of the clauses that count."""
    text, names = nameless(question, lambda words: bool(_found(words)))
    clauses = _asked([(clause, _found(clause)) for clause in _clauses(_unquoted(text))])
    cues = {cue for _, found in clauses for cue in found} | set(_parsed(question))
    if cues.intersection(vocabulary.load("routing")["not_looked_up"]) or cues >= {"ahead", "will"}:
        cues.discard("look_up")
    if names > 1:
        cues.add("two_names")
    if not cues & _ANCHORS:
        cues.add("adrift")
    if not cues & _FIRM_ANCHORS:
        cues.add("loose")
    for name, signs in vocabulary.load("routing")["summaries"].items():
        cues |= {name} if cues.intersection(signs) else set()
    if cues & _PLEASANTRIES and not _LETTER.search(_pattern().sub(_drop_pleasantry, text)):
        cues.add("nothing_else")
    return frozenset(cues), ", ".join(clause.strip() for clause, _ in clauses)


def _unquoted(text: str) -> str:
    """Quoted words are someone else's, unless they are all there is or the asker wants them judged."""
    rest = _QUOTED.sub(" ", text)
    if rest == text:
        return text
    found = _found(rest)
    return rest if found & _ASKING and not found & {"verify", "opinion"} else text


def _clauses(text: str) -> Iterator[str]:
    for part in _CLAUSE_END.split(text):
        starts = [match.start() for match in _pattern().finditer(part) if "contrast" in _cues_of(match)]
        pieces = (part[start:end] for start, end in zip([0, *starts], [*starts, None], strict=True))
        yield from filter(str.strip, pieces)


def _asked(clauses: list[tuple[str, Cues]]) -> list[tuple[str, Cues]]:
    kept = [(clause, found) for clause, found in clauses if "dismissed" not in found] or clauses
    foreground = [(clause, found) for clause, found in kept if "background" not in found or found & _QUESTION_WORDS]
    rest = {cue for _, found in foreground for cue in found}
    return foreground if rest & _ASKING and not rest & {"verify", "opinion"} else kept


def _parsed(question: Question) -> Iterator[str]:
    is_spelt_out = question.definitions or any(measure.op in _SUMS for measure in question.measures)
    signs = {
        f"op_{question.operation}": True,
        "metric": question.metrics,
        "formula": is_spelt_out or any(map(_is_computed, question.metrics)),
        "printed_rate": question.unexplained
        and not is_spelt_out
        and question.metrics
        and METRICS.keys() >= set(question.metrics),
        "period": question.periods,
        "two_periods": len(question.periods) == 2,
        "many_periods": question.periods[2:],
        "two_metrics": question.metrics[1:],
        "entities": question.entities[1:],
        "qualified": question.unexplained,
        "guidance": question.basis.guidance,
        "figure": question.wants_figure,
        "look_up": question.is_on_file
        and (question.wants_figure or question.metrics)
        and all(part.is_on_file for part in question.parts),
        "follow_up": question.text.lower().startswith("and "),
        "reason": question.wants_reason,
    }
    return (name for name, present in signs.items() if present)


def _is_computed(metric: str) -> bool:
    """A ratio is a calculation even where a report prints it too."""
    return metric in FORMULAS and (metric not in METRICS or METRICS[metric].unit == "percent")


def _found(text: str) -> Cues:
    return frozenset(cue for match in _pattern().finditer(text) for cue in _cues_of(match))


def _drop_pleasantry(match: re.Match[str]) -> str:
    return " " if _cues_of(match) & _PLEASANTRIES else match[0]


def _cues_of(match: re.Match[str]) -> set[str]:
    return _cues_by_key()[spelling.key(match[0])]


@cache
def _phrases() -> list[tuple[str, str]]:
    return [
        (phrase, cue)
        for cue, entries in vocabulary.load("routing_cues").items()
        for entry in entries
        for phrase in _spelt_out(fold(entry))
    ]


def _spelt_out(entry: str) -> Iterator[str]:
    choices = [part.split("|") for part in _CHOICE.split(entry)]
    return (" ".join("".join(parts).split()) for parts in product(*choices))


@cache
def _cues_by_key() -> dict[str, set[str]]:
    cues: dict[str, set[str]] = {}
    for phrase, cue in _phrases():
        cues.setdefault(spelling.key(phrase), set()).add(cue)
    return cues


@cache
def _pattern() -> re.Pattern[str]:
    return re.compile(spelling.any_of(phrase for phrase, _ in _phrases()))
