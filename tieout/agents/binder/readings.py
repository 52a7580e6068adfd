"""A name read again beside the report's own rows, which show where a question was cut into words wrongly."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tieout.agents.binder.labels import is_cell, listed, mentions, printed, short_name, spaced, telling
from tieout.agents.binder.wording import names_of
from tieout.domain.fact import Fact
from tieout.domain.query import Measure
from tieout.finance.chinese import tagged
from tieout.finance.metrics import bare

_SHORTEST_NAME = 3


def readings(measure: Measure, facts: Sequence[Fact], question: str) -> Iterator[Measure]:
    """The best first. `question` is given where the measure is all that it asks for."""
    if not measure.qualifiers:
        yield measure
        return
    labels = list({text: None for fact in facts if is_cell(fact) for text in (fact.label, *fact.headers)})
    spans = "|".join(span for span in listed("spans") if span in printed(measure.text))
    named = tuple(word for word in measure.qualifiers if printed(word) not in spans)
    measure = _unabbreviated(replace(measure, qualifiers=named or measure.qualifiers), labels)
    row = _spelled_row(measure, labels, printed(question or measure.text))
    has_lost_words = row and not _is_spelled(row, printed(measure.text))
    if row and has_lost_words:
        yield _as_row(measure, row)
    yield measure
    if row and not has_lost_words and measure.metric:
        yield _as_row(measure, row)
    pieces = (piece for word in measure.qualifiers for piece in _unglued(word))
    named = tuple(piece for piece in pieces if printed(piece) not in listed("classifiers"))
    if len(named) > 1 and named != measure.qualifiers:
        yield replace(measure, qualifiers=named)


def _unglued(word: str) -> tuple[str, ...]:
    """A verb at either end of a name is a word apart, to be found anywhere in the sentence: 某公司签, 买某公司."""
    if word.isascii() or len(word) <= _SHORTEST_NAME:
        return (word,)
    verbs = {start for start, end, tag in tagged(word) if end - start == 1 and tag == "v"}
    start, end = int(0 in verbs), len(word) - (len(word) - 1 in verbs)
    return tuple(filter(None, (word[:start], word[start:end], word[end:])))


def _unabbreviated(measure: Measure, labels: Sequence[str]) -> Measure:
    """To say ADR is to say all of the row "Average Daily Rate (ADR)"."""
    said = printed(" ".join(measure.qualifiers))
    full = {bare(label).strip(): short for label in labels if (short := short_name(label)) and printed(short) in said}
    if len(full) != 1:
        return measure
    ((name, short),) = full.items()
    rest = (" ".join(each for each in word.split() if each.lower() != short.lower()) for word in measure.qualifiers)
    return replace(measure, text=f"{measure.text} {name}", qualifiers=(*filter(None, rest), name))


def _spelled_row(measure: Measure, labels: Sequence[str], question: str) -> str | None:
    """The longest label that the question spells out, and that is more than one of the name's words."""
    words = [printed(word) for word in measure.qualifiers]
    rows = [label for label in labels if any(word in printed(label) for word in words) and _is_spelled(label, question)]
    rows = [label for label in rows if any(word in _core(label) != word for word in words)]
    return max((label for label in rows if not mentions(_core(label), "operations")), key=_length, default=None)


def _as_row(measure: Measure, label: str) -> Measure:
    """What was taken for a metric may be only part of the row's name, as in "accrued employee benefits"."""
    core, text = _core(label), printed(measure.text)
    heads = [name for name in names_of(measure.metric or "", text) if name in text]
    is_absorbed = any(name in core for name in heads) and not any(name in text.replace(core, " ") for name in heads)
    rest = (word for word in measure.qualifiers if printed(word) not in core)
    words = [word for word in bare(label).split() if not word.isascii() or telling(word)[1]]
    text = measure.text if core in text else f"{measure.text} {bare(label)}"
    return Measure(text, None if is_absorbed else measure.metric, (*rest, " ".join(words)))


def _is_spelled(label: str, text: str) -> bool:
    """English moves words about: "how much interest did it incur?" spells "Interest incurred"."""
    words, places = telling(label)
    return all(f" {words[at]} " in text for at in places) if label.isascii() else _core(label) in text


def _core(label: str) -> str:
    """From its first telling word to its last."""
    words, places = telling(label)
    return spaced(words[places[0] : places[-1] + 1] if places else ())


def _length(label: str) -> int:
    return len(telling(label)[1])
