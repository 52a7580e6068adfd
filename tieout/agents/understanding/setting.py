"""Who and when: the companies and periods of a question, among the documents that its asker may see."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise

from tieout.agents.understanding import timing
from tieout.agents.understanding.clauses import Reading
from tieout.agents.understanding.companies import Directory
from tieout.agents.understanding.tokens import Tokens, has, only, tokenize
from tieout.domain.document import Document
from tieout.domain.question import Operation, Question

_MOST_COMPANIES = 20


@dataclass(frozen=True)
class Setting:
    documents: Sequence[Document]
    directory: Directory
    now: datetime
    reading: Reading

    def who(self, question: Question, tokens: Tokens, before: Question | None) -> Question:
        elsewhere = [] if before else [token for worded in self.reading.questions for token in worded]
        if named := only(tokens, "company", "stranger") or only([*self.reading.asides, *elsewhere], "company"):
            question = _with_named(question, named, before)
            is_contrast = (
                has(tokens, "compare", "against") and not has(tokens, "metric") and len(question.entities) == 1
            )
            entities = (*before.entities, *question.entities) if before and is_contrast else question.entities
            return replace(question, entities=tuple(dict.fromkeys(entities)))
        if files := tuple(key for token in only(tokens, "file") for key in sorted(token.value)):
            return replace(question, document_ids=files)
        everyone = tuple(self.directory.companies)
        if (
            has(tokens, "every_company")
            and not (before and len(before.entities) > 1)
            and len(everyone) <= _MOST_COMPANIES
        ):
            return replace(question, entities=everyone)
        if before and (before.entities or before.unknown_entities or before.choices or before.document_ids):
            return replace(
                question,
                entities=tuple(company for company in before.entities if company in everyone),
                choices=tuple(company for company in before.choices if company in everyone),
                unknown_entities=before.unknown_entities,
                document_ids=before.document_ids,
            )
        if len(everyone) > 1:
            return replace(question, choices=everyone)
        return replace(question, entities=everyone) if _is_one_companys(self.documents) else question

    def when(self, question: Question, tokens: Tokens, before: Question | None) -> Question:
        dating = self._dating(tokens, question)
        if (
            before and question.entities != before.entities and not has(dating, "period")
        ):  # Each has its own latest year.
            dating = [*dating, *only(tokenize(before.text, self.directory.find), "latest_year", "latest_quarter")]
        found, is_on_file = (
            [],
            any(each.value.year or timing.counts_from_today(each) for each in only(dating, "period")),
        )
        for entity in question.entities or (None,):
            own = self.directory.documents.about(entity) if entity else self.documents
            clock = timing.Clock.of(own, self.now, before.periods if before else ())
            found.append(timing.read(_beside(entity, dating), clock, ends_only=_wants_ends(question, tokens)))
            is_on_file &= all(clock.latest and period.closes <= clock.latest.closes for period in found[-1][0])
        question = replace(question, is_on_file=is_on_file and bool(found[0][0]))
        each = tuple(periods for periods, _ in found)
        together = timing.in_order(period for periods in each for period in periods)
        return replace(question, periods=together, own_periods=each if len(set(each)) > 1 else (), baseline=found[0][1])

    def _dating(self, tokens: Tokens, question: Question) -> Tokens:
        """The tokens that say when. The year of the report to look in counts only if there is no other."""
        cited = [token for token, after in pairwise(tokens) if token.has("period") and after.has("document")]
        cited += [after for token, after in pairwise(tokens) if token.has("including") and after.has("period")]
        rest = [token for token in tokens if token not in cited]
        if question.wants_figure and any(token.value.year for token in only(rest, "period")):
            return rest
        if has(tokens, "period"):
            return tokens
        spelled_out = [token for _, body in self.reading.definitions for token in only(body, "period")]
        latest = sorted(spelled_out, key=lambda token: token.value.year or 0)[-1:]
        return [*tokens, *(only(self.reading.asides, "period") or latest)]


def _is_one_companys(documents: Sequence[Document]) -> bool:
    return all(each.profile.company or each.profile.research for each in documents)


def _with_named(question: Question, named: Tokens, before: Question | None) -> Question:
    """A name that fits several companies means the one that this question or the last has named in full."""
    meanings: list[set[str]] = [token.value for token in only(named, "company")]
    known = {company for meaning in meanings if len(meaning) == 1 for company in meaning}
    known |= set(before.entities if before else ())
    meanings = [meaning & known if len(meaning & known) == 1 else meaning for meaning in meanings]
    return replace(
        question,
        entities=tuple(company for meaning in meanings if len(meaning) == 1 for company in meaning),
        choices=next((tuple(sorted(meaning)) for meaning in meanings if len(meaning) > 1), ()),
        unknown_entities=tuple(dict.fromkeys(token.text for token in only(named, "stranger"))),
    )


def _wants_ends(question: Question, tokens: Tokens) -> bool:
    """Growth from 2021 to 2024 needs two years; "how has it changed over the last three years?" needs each."""
    if question.operation is Operation.CHANGE and not question.wants_figure and has(tokens, "last_years"):
        return False
    return question.operation in (Operation.CHANGE, Operation.GROWTH, Operation.CAGR) and not has(tokens, "every_year")


def _beside(entity: str | None, tokens: Tokens) -> Tokens:
    """Where companies and periods alternate, each company has the period beside it."""
    marks = only(tokens, "company", "period")
    alternate = all(one.has("company") != other.has("company") for one, other in pairwise(marks))
    if len(marks) < 4 or len(marks) % 2 or not alternate:
        return tokens
    pairs = [marks[at : at + 2] for at in range(0, len(marks), 2)]
    foreign = [token for pair in pairs if entity not in only(pair, "company")[0].value for token in pair]
    return [token for token in tokens if token not in foreign]
