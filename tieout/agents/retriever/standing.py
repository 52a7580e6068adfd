"""Which documents have the standing to answer: the company's signed ones, unless the question asks for others."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from tieout.domain.document import Document, Kind
from tieout.domain.fact import Fact
from tieout.domain.question import Operation, Question


def admissible(question: Question, documents: Sequence[Document]) -> Sequence[Document]:
    """Research is kept for a company that has nothing else. It is then quoted, and gives no figure."""
    if question.wants_research:
        research = ((each, each.profile.research) for each in documents)
        return [
            each for each, by in research if by and (not question.publishers or by.publisher in question.publishers)
        ]
    if question.wants_draft and (drafts := [each for each in documents if each.profile.draft]):
        return drafts
    if not any(each.profile.draft or each.profile.research for each in documents):
        return documents
    own = [each for each in documents if not each.profile.research]
    asked = max((period.closes for period in question.periods), default=0)
    signed = {each.profile.company for each in own if not each.profile.draft and _reaches(each, asked)}
    uncovered = {each.profile.company for each in documents} - {each.profile.company for each in own}
    if not question.entities and own:
        uncovered = set()
    return [
        each
        for each in documents
        if (
            each.profile.company in uncovered
            if each.profile.research
            else not each.profile.draft or each.profile.company not in signed
        )
    ]


def without_unasked_research(question: Question, facts: Iterable[Fact], documents: Iterable[Document]) -> list[Fact]:
    unasked = set() if question.wants_research else {each.id for each in documents if each.profile.research}
    return [fact for fact in facts if fact.source.document_id not in unasked]


def of_standing_asked(question: Question, facts: Sequence[Fact], documents: Sequence[Document]) -> list[Fact]:
    """Loose pages keep their forecasts, which are all that many of them hold."""
    kept = without_unasked_research(question, facts, documents)
    if any(part.basis.guidance or part.operation is Operation.GUIDANCE for part in question.parts or (question,)):
        return kept
    undated = {each.id: each for each in documents if each.profile.kind is Kind.OTHER and not each.issued}
    reported: dict[str | None, int] = defaultdict(int)
    for profile in (each.profile for each in documents if each.id not in undated):
        reported[profile.company] = max(reported[profile.company], profile.period.closes if profile.period else 0)

    def is_result(fact: Fact) -> bool:
        """An undated sheet knows no period that is not yet over, and does not move on the latest from the reports'."""
        if (sheet := undated.get(fact.source.document_id)) and fact.metric and fact.period:
            is_over = sheet.profile.calendar.end_of(fact.period) <= sheet.uploaded_at.date()
            if not is_over or (not question.periods and 0 < reported[fact.entity] < fact.period.closes):
                return False
        return not fact.basis.guidance

    return [fact for fact in kept if not fact.entity or is_result(fact)]


def _reaches(document: Document, closes: int) -> bool:
    period = document.profile.period
    return period is not None and period.closes >= closes
