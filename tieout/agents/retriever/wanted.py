"""What a question wants of a passage: its ideas, the signs of its topics, its period, and the kind of answer."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from tieout.agents import judgement
from tieout.agents.retriever.ideas import MINOR, Idea, all_spaced, has_any, phrases, spaced
from tieout.agents.retriever.lexicon import Topic, idea_of, ignored, pieces_of, topics_in
from tieout.agents.understanding.tokens import metric_named
from tieout.domain.question import Question
from tieout.finance import periods, vocabulary
from tieout.finance.synonyms import Atoms, atoms
from tieout.finance.words import fold, terms

Asked = list[tuple[Atoms, Topic]]

_MOST_IDEAS, _OPENING = 24, 10
_PROPER_NAME = re.compile(r"(?<= )[A-Z][a-z]+(?: [A-Z][a-z]+){1,3}")
# In keyword search, the many synonyms of one idea would drown the other ideas if they counted as much.
_SYNONYM_BOOST, _HINT_BOOST = 0.5, 0.35


@dataclass(frozen=True, slots=True)
class Wanted:
    ideas: tuple[Idea, ...]
    pairs: tuple[str, ...]
    """Each two terms that are next to each other in the question."""
    hints: tuple[str, ...]
    headings: tuple[str, ...]
    metrics: tuple[str, ...]
    """Those that its topics are judged by."""
    besides: tuple[Idea, ...]
    """The words that neither a metric nor such a topic accounts for, less those that only pass judgement."""
    is_topical: bool
    """Whether it names a topic and nothing more particular."""
    is_tabular: bool
    """Whether it asks how figures stand or moved, which a table shows."""
    is_breakdown: bool
    """Whether it holds the company's parts against each other."""
    is_meaning: bool
    """Whether it asks what something is or consists of."""
    years: tuple[str, ...]
    spans: tuple[str, ...]
    """Names for the part of a year that is asked about."""
    explaining: tuple[str, ...]
    """Words that go with a reason, if one is wanted."""

    def keywords(self, *, hinted: bool = True) -> dict[str, float]:
        weights = dict.fromkeys((year.strip() for year in self.years), MINOR)
        boosts = [(phrase.split(), _HINT_BOOST) for phrase in (*self.hints, *self.headings, *self.explaining) if hinted]
        for idea in self.ideas:
            boosts.append((list(idea.own), min(idea.weight, 1)))
            boosts += [(phrase.split(), min(idea.weight, 1) * _SYNONYM_BOOST) for phrase in idea.others]
        for words, boost in boosts:
            weights.update({word: max(boost, weights.get(word, 0)) for word in words if (word,) not in ignored()})
        return weights

    def signposts(self) -> dict[str, float]:
        """Keywords for where such an answer usually is, which the question's own words would outweigh."""
        own = {term: 0.5 for idea in self.ideas for term in idea.own if self.explaining and not idea.is_minor}
        own |= dict.fromkeys("".join(phrases("breakdowns")).split(), 1.0) if self.is_breakdown else {}
        return own | dict.fromkeys("".join((*self.headings, *self.explaining)).split(), 1.0)


@lru_cache(maxsize=64)
def wanted_by(question: Question) -> Wanted:
    text, said = _sought(question), spaced(question.text)
    ideas, asked = _ideas(question, text)
    topics, cues = [topic for _, topic in asked], {word for cue, _ in asked for word in cue}
    judged = (judgement.read(question) or judgement.Judgement()).metrics
    asks_why = has_any("why", said) or (question.wants_reason and has_any("movements", said))
    spans = vocabulary.load("retrieval")["spans"]
    return Wanted(
        ideas=tuple(ideas.values())[:_MOST_IDEAS],
        pairs=tuple(f" {a} {b} " for a, b in pairwise(terms(text)[: _MOST_IDEAS * 2])),
        hints=all_spaced(phrase for topic in topics for phrase in topic.get("printed", ())),
        headings=all_spaced(phrase for topic in topics for phrase in topic.get("headings", ())),
        metrics=judged or tuple(dict.fromkeys(metric for topic in topics for metric in topic.get("metrics", ()))),
        besides=() if judged else _besides(question, asked),
        is_topical=bool(asked) and all(idea.is_minor or piece[-1] in cues for piece, idea in ideas.items()),
        is_tabular=bool(judged) or judgement.is_about_figures(question),
        is_breakdown=judgement.is_breakdown(question),
        is_meaning=has_any("meaning", said) or (not question.periods and has_any("what_is", said[:_OPENING])),
        years=tuple(dict.fromkeys(f" {period.year} " for period in question.periods[-3:])),
        spans=all_spaced(name for period in question.periods[-1:] for name in spans.get(str(period.months), ())),
        explaining=phrases("explaining") if asks_why else (),
    )


def _sought(question: Question) -> str:
    """Its topic less the periods."""
    text = question.topic or question.text
    for spelling in reversed(periods.spellings(text)):
        text = f"{text[: spelling.start]} {text[spelling.end :]}"
    return text


def _ideas(question: Question, text: str) -> tuple[dict[Atoms, Idea], Asked]:
    """With no telling word of its own, a question is about its topics. "What does it do?" is all stop words."""
    asked = topics_in(atoms(question.text))
    of_word = {word: topic for cue, topic in asked for word in cue}
    leaves = (
        leaf for measure in question.measures for leaf in measure.leaves if leaf.metric and metric_named(leaf.text)
    )
    metrics = {atoms(leaf.text): leaf.metric for leaf in leaves}
    whole = (*metrics, *(cue for cue, _ in asked), *map(atoms, _PROPER_NAME.findall(text)))
    ideas = {each: idea_of(each, metrics.get(each), of_word.get(each[-1])) for each in pieces_of(atoms(text), whole)}
    is_bare = set(ideas) <= set(map(atoms, vocabulary.load("retrieval")["doing"])) and "what do" in fold(question.text)
    is_vague = all(idea.is_minor for idea in ideas.values()) and (asked or not ideas) and not question.metrics
    if not is_bare and not is_vague:
        return ideas, asked
    asked = asked or topics_in(atoms("business model"))
    hinted = {cue: idea_of(cue, None, topic) for cue, topic in asked}
    return {cue: idea._replace(others=idea.hints) for cue, idea in hinted.items()}, asked


def _besides(question: Question, asked: Asked) -> tuple[Idea, ...]:
    cues = {word for cue, topic in asked if topic.get("metrics") for word in cue}
    pieces = (piece for words in question.unexplained for piece in pieces_of(atoms(words), ()))
    ideas = (idea_of(piece, None, None) for piece in pieces if not cues.issuperset(piece))
    return tuple(idea for idea in ideas if not idea.is_minor)
