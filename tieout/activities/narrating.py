"""The steps in which a language model words an answer, and another asking reviews it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tieout.activities.case import Case
from tieout.activities.consulting import degraded, model_step
from tieout.activities.figures import draft_of, evidence_of, failed_by, outcomes_of, report_draft
from tieout.activities.intake import blank_answer
from tieout.activities.step import Report, step
from tieout.agents import compliance, narrator, retriever, verifier, writer
from tieout.agents.verifier import Verification
from tieout.domain.answer import Answer, Status
from tieout.domain.fact import Source
from tieout.domain.message import Sector
from tieout.domain.plan import Evidence, Outcome, Task
from tieout.domain.question import Question, Route, Routing
from tieout.domain.reports import Clearance
from tieout.inference.language import Model

PASSED, REPAIR, REFUSED, UNWORDED = "passed", "repair", "refused", "unworded"
_PASSAGES = 4


@dataclass(frozen=True, slots=True)
class Narration:
    """With neither an answer nor problems, the model found that the evidence does not answer the question."""

    answer: Answer | None = None
    problems: tuple[str, ...] = ()


@model_step("writer", Sector.RESEARCH, Narration)
def narrate(case: Case, model: Model) -> Report:
    question, outcomes = case.input(Question), outcomes_of(case)
    slots = narrator.slots_for(*_material(case), draft_of(case, outcomes))
    narrative = narrator.narrate(model, question, slots, _earlier_problems(case)) if slots else None
    if narrative is None or not narrative.sentences:
        return Report(Narration())
    if problems := tuple(narrator.problems(narrative, slots, question, case.shelf.documents)):
        return Report(Narration(problems=problems), (REPAIR,))
    plain = draft_of(case, _quoting(outcomes, narrative.quoted(slots)))
    answer = narrator.render(narrative, slots, plain, question.language)
    problems = tuple(f"It fails the check {name}." for name in failed_by(answer, question, outcomes, case.shelf))
    if compliance.comply(answer, question.language).clearance is Clearance.VETO:
        problems += ("It breaks the compliance rules. Give no advice, promise or forecast.",)
    return Report(Narration(problems=problems), (REPAIR,)) if problems else Report(Narration(answer), (PASSED,))


def _material(case: Case) -> tuple[Question, Evidence]:
    question, evidence = case.input(Question), evidence_of(case)
    if case.input(Routing).route is not Route.REPORT:
        return question, evidence
    question, searched = narrator.behind_results(question), {document.id for document in evidence.documents}
    found = retriever.search(question, case.shelf, case.services.index, _PASSAGES)
    passages = (each for each in (*found, *evidence.passages) if each.document_id in searched and not each.is_table)
    return question, replace(evidence, passages=tuple(dict.fromkeys(passages)))


def _earlier_problems(case: Case) -> Sequence[str]:
    """The option names the message that lists them. It is no input, since the asker may read an answer's inputs."""
    if not case.call.option:
        return ()
    message = case.reload()[case.call.option]
    if message.type == Narration.__name__:
        return case.payload(message, Narration).problems
    review = case.payload(message, Verification)
    return [*review.problems, *(f"Its {name} scored {score} of 5." for name, score in review.scores.items())]


def _quoting(outcomes: Sequence[Outcome], quoted: tuple[Source, ...]) -> list[Outcome]:
    """The quotes come after all that was found without the model, in place of a lone part that found nothing."""
    known = {source for outcome in outcomes for source in outcome.task.excerpts}
    more = tuple(source for source in quoted if source not in known)
    is_empty = len(outcomes) == 1 and not (known or outcomes[0].task.handles)
    return [*(() if is_empty else outcomes), *([Outcome(Task("", excerpts=more))] if more else ())]


@model_step("verifier", Sector.COMPLIANCE, Verification)
def verify(case: Case, model: Model) -> Report:
    answer = case.input(Narration).answer or blank_answer(case)
    review = verifier.verify(model, case.request.text, answer.text, [each.quote for each in answer.citations])
    verdict = PASSED if review.passes else REFUSED if review.refuses else REPAIR if review.reliable else UNWORDED
    return Report(review, (verdict,))


@step("writer", Sector.RESEARCH, Answer)
def write_up(case: Case) -> Report:
    """The option says what came of the model's wording."""
    if case.call.option == REFUSED:
        blank = replace(blank_answer(case), route=Route.REFUSE)
        return report_draft(writer.notice(blank, Status.REFUSED, case.input(Question).language, "refuse.compliance"))
    if case.call.option == PASSED and (worded := case.input(Narration).answer):
        return report_draft(worded)
    return replace(report_draft(draft_of(case, outcomes_of(case))), degraded=degraded(UNWORDED))
