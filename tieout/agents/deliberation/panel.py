"""Who sits, on which options, and with what memory."""

from collections.abc import Sequence
from datetime import date

from tieout.agents.deliberation.triage import WORDS, cue, triage
from tieout.agents.writer.phrases import Phrases
from tieout.domain.deliberation import Opinion, Panel, Resolution, Round, Seat, Tally
from tieout.domain.document import Document
from tieout.domain.question import Question
from tieout.finance.spelling import aligned

FEWEST, MOST = 3, 7
MOST_COMPANIES = 5
_AGREEMENT, _AGREEMENT_AT_HIGH_STAKES = 0.70, 0.85
_IN_ITS_FIELD = 1.25
_PRECEDENTS = 3


def convene(question: Question, documents: Sequence[Document], past: Sequence[Resolution], most: int = MOST) -> Panel:
    """`past` is the newest first. The contrarian always sits."""
    judged, text = triage(question), aligned(question.text)
    size = max(FEWEST, min(FEWEST + round(judged.complexity * (MOST - FEWEST)), most))
    first, *others = WORDS["personas"]
    seated = [first, *sorted(others, key=lambda persona: not cue(persona).search(text))][:size]
    return Panel(
        _options(question, documents),
        tuple(_seat(persona, bool(cue(persona).search(text)), past) for persona in seated),
        judged.confidence,
        _AGREEMENT_AT_HIGH_STAKES if judged.stakes else _AGREEMENT,
        tuple(each for each in past if set(each.entities) & set(question.entities))[:_PRECEDENTS],
    )


def _seat(persona: str, is_in_its_field: bool, past: Sequence[Resolution]) -> Seat:
    """A record moves a weight by a quarter at most, so that the panel does not come to reward conformity alone."""
    upheld = sum(persona in each.upheld for each in past)
    sat = upheld + sum(persona in each.overruled for each in past)
    weight = (0.75 + 0.5 * (upheld + 1) / (sat + 2)) * (_IN_ITS_FIELD if is_in_its_field else 1)
    return Seat(persona, weight, sat, upheld)


def _options(question: Question, documents: Sequence[Document]) -> tuple[str, ...]:
    """The companies to choose among, or the asker's own two courses, or else yes and no. Never a model's words."""
    text, phrases = aligned(question.text), Phrases(question.language)
    if len(question.entities) > 1 and cue("choice").search(text):
        named = {document.profile.company: phrases.company(document) for document in documents}
        return tuple(named.get(entity) or entity for entity in question.entities[:MOST_COMPANIES])
    asks = cue("decide").search(text)
    forks = list(cue("alternative").finditer(text, asks.end())) if asks else []
    if asks and len(forks) == 1 and not cue("no_alternative").search(text):
        courses = question.text[asks.end() : forks[0].start()], question.text[forks[0].end() :]
        if all(stripped := tuple(course.strip(" ,.?，。？").lstrip("该当") for course in courses)):
            return stripped
    return tuple(WORDS[question.language]["options"])


def resolve(question: Question, panel: Panel, tally: Tally, opinions: Sequence[Opinion], today: date) -> Resolution:
    opening = {each.persona: each.ranking[:1] == (tally.leader,) for each in opinions if each.round is Round.OPENING}
    return Resolution(
        question.text,
        question.entities,
        panel.options[tally.leader],
        today,
        tuple(persona for persona, prevailed in opening.items() if prevailed),
        tuple(persona for persona, prevailed in opening.items() if not prevailed),
    )
