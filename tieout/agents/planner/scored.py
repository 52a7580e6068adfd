"""The scorer's part in a plan: a figure where the rules have none, a second opinion on theirs, or else offers."""

from dataclasses import replace
from functools import cached_property

from tieout.agents.binder.labels import full_name
from tieout.agents.binder.learned.features import fields
from tieout.agents.binder.learned.lexicon import words
from tieout.agents.binder.learned.library import SURE, LearnedLibrary
from tieout.agents.binder.learned.scorer import passed_over
from tieout.agents.binder.learned.sought import Sought, without_periods
from tieout.agents.executor.signs import signed
from tieout.agents.planner import faithful, rules, subjects
from tieout.agents.planted import is_planted
from tieout.agents.retriever.meaning import is_loose_look_up
from tieout.domain.fact import Fact
from tieout.domain.plan import Conversation, Evidence, Plan, Task
from tieout.domain.query import Measure
from tieout.domain.question import Operation, Question
from tieout.finance.periods import spellings

PLANNER = "binder"
_OF_SEVERAL_FIGURES = (Operation.COMPARE, Operation.TREND, Operation.GUIDANCE, Operation.EXPLAIN, Operation.CAGR)
_MOVEMENTS = (Operation.CHANGE, Operation.GROWTH)
_UNLIKELY, _LIKELY = 0.15, 0.4


class Scored:
    """A question about one company, read as the name of one printed figure."""

    def __init__(self, question: Question, evidence: Evidence, conversation: Conversation | None) -> None:
        self._question, self._evidence, self._conversation = question, evidence, conversation
        self._entity = next(iter(question.entities), None)
        companies = question.entities or {each.profile.company for each in evidence.documents}
        self._applies = len(companies) == 1 and not (
            question.unknown_entities or question.extreme or question.operation in _OF_SEVERAL_FIGURES
        )

    @cached_property
    def _library(self) -> LearnedLibrary:
        return LearnedLibrary(self._question, self._entity, self._evidence)

    @cached_property
    def _sought(self) -> Sought:
        return Sought.of(self._question)

    @cached_property
    def _stands_alone(self) -> bool:
        """A follow-up's own words do not say all that it asks for."""
        question = self._question
        return not self._conversation or (
            bool(spellings(question.text)) and self._sought.name == without_periods(question.topic)
        )

    def plan(self) -> Plan | None:
        found = (self._as_one_figure() or self._name_by_name()) if self._stands_alone else None
        return found if found and faithful.answers(self._question, found, self._evidence, self._conversation) else None

    def _name_by_name(self) -> Plan | None:
        """A growth rate or a ratio as the rules read it, with the scorer's figure for a name that they lack."""
        question = self._question
        (measure, *others), is_over_time = question.measures or (Measure(),), question.operation in _MOVEMENTS
        is_simple = is_over_time if measure.op in (None, "either") else measure.op in ("percent", "divide")
        if others or not (question.unexplained and question.periods and is_simple):
            return None
        found = rules.plan(question, self._evidence, self._conversation, LearnedLibrary)
        # A single figure is the whole question's, and has been scored as such.
        if len(found.tasks) != 1 or not found.tasks[0].program or len(found.tasks[0].program.handles) < 2:
            return None
        return Plan((replace(found.tasks[0], confidence=SURE),), planner=PLANNER)

    def _as_one_figure(self) -> Plan | None:
        question = self._question
        if not self._applies or len(question.periods) > 1 or question.definitions or question.baseline:
            return None
        if (found := self._library.claim(self._sought)) is None:
            return None
        fact, confidence = found.fact, self._library.rank(self._sought).confidence
        program = signed(fact, Measure(metric=fact.metric), self._library)
        subject = full_name(fact)
        subject = subjects.worded("guidance", question.language, subject) if question.basis.guidance else subject
        period = fact.period or self._sought.period
        task = Task(subject, self._entity, period, program, confidence=confidence, notes=found.notes)
        return Plan((task,), planner=PLANNER)

    def doubted(self, plan: Plan) -> Fact | None:
        """The one figure of the rules' plan, if they matched it loosely and the scorer finds it unlikely."""
        question = self._question
        handles = [handle for task in plan.tasks if task.program for handle in task.program.handles]
        is_look_up = self._applies and len(handles) == 1 and len(question.periods) < 2 and self._stands_alone
        if not (is_look_up and (question.unexplained or is_loose_look_up(question))):
            return None
        fact = next((each for each in self._evidence.facts if each.id == handles[0]), None)
        # Which print of a line stands is for the order of authority to say.
        if fact is None or question.basis.restated is not None or any(task.notes for task in plan.tasks):
            return None
        if not question.unexplained and passed_over(question) <= set(words(" ".join(fields(fact)))):
            return None
        chance, first = self._library.chance_of(fact, self._sought), self._library.rank(self._sought).candidates[:1]
        has_rival = any(
            each.chance >= _LIKELY
            and (each.prints[0].metric != fact.metric or each.prints[0].basis.segment or not fact.metric)
            for each in first
        )
        # The dictionary's figure, and one that the scorer did not weigh, give way only to a rival.
        return fact if chance < _UNLIKELY and (has_rival or bool(chance and question.unexplained)) else None

    def with_offers(self, plan: Plan, doubted: Fact | None) -> Plan:
        if not self._applies or len(plan.tasks) != 1:
            return plan
        facts = self._library.offers(self._sought, [doubted] if doubted else [])
        offers = tuple(fact.id for fact in facts if not is_planted(fact.source.quote))
        return replace(plan, tasks=(replace(plan.tasks[0], offers=offers),))
