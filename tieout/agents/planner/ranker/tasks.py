"""From the chosen candidate to the tasks of a plan, with what was computed said in plain words."""

from collections.abc import Sequence
from functools import reduce
from operator import and_

from tieout.agents.planner.ranker.builder import SELECTIONS, Candidate
from tieout.agents.planner.ranker.matching import Match, read
from tieout.agents.planner.ranker.scene import Scene
from tieout.agents.planner.ranker.wording import VOCABULARY, first
from tieout.domain.plan import Task
from tieout.domain.quantity import PERCENT


def tasks_for(candidate: Candidate, scene: Scene, confidence: float) -> tuple[Task, ...]:
    if candidate.op == "each":
        shared = reduce(and_, (part.words for part in candidate.parts))
        in_order_asked = sorted(candidate.parts, key=lambda part: first(part.words & ~shared))
        return tuple(task for part in in_order_asked for task in tasks_for(part, scene, confidence))
    facts = [match.fact for match in candidate.matches]
    periods = [fact.period for fact in facts if fact.period]
    one_period = len(periods) == len(facts) and len({period.closes for period in periods}) == 1
    spans = spans_of(candidate) if candidate.op in SELECTIONS else ()
    task = Task(
        subject=_Namer(scene, candidate.matches).subject(candidate),
        entity=facts[0].entity,
        period=max(periods, key=lambda period: period.months) if one_period else None,
        program=None if spans else candidate.program,
        spans=spans,
        support=candidate.program.handles if spans else (),
        confidence=confidence,
    )
    return (task,)


def spans_of(candidate: Candidate) -> tuple[str, ...]:
    """The years, or the names of the rows or columns, that a selection picks."""
    amounts = {match: match.fact.quantity.amount for match in candidate.matches}
    picked = list(amounts)
    if candidate.op in ("above", "below"):
        limit, side = candidate.parts[0].quantity.amount, 1 if candidate.op == "above" else -1
        picked = [match for match in picked if side * (amounts[match] - limit) > 0]
    elif candidate.op in ("largest", "smallest"):
        extreme = (max if candidate.op == "largest" else min)(amounts.values())
        picked = [match for match in picked if amounts[match] == extreme]
    return tuple(dict.fromkeys(_distinction(match, candidate.matches) for match in picked))


def _distinction(match: Match, among: Sequence[Match]) -> str:
    """What tells a fact from the others."""
    fact = match.fact
    same_item = len({other.item for other in among}) == 1
    if same_item and len(match.years) == 1 and len({other.years for other in among}) == len(among):
        return str(*match.years)
    headers = [header for header in fact.headers if not all(header in other.fact.headers for other in among)]
    return " ".join(headers) if headers and len({other.row for other in among}) == 1 else fact.label


class _Namer:
    def __init__(self, scene: Scene, among: Sequence[Match]) -> None:
        self.wording, self.among = scene.wording, among
        self.phrases: dict[str, str] = VOCABULARY["subjects"].get(scene.question.language, VOCABULARY["subjects"]["en"])

    def subject(self, candidate: Candidate) -> str:
        op, parts, matches = candidate.op, candidate.parts, candidate.matches
        if op == "constant":
            return f"{candidate.quantity.amount:,f}{'%' if candidate.quantity.unit == PERCENT else ''}"
        if op == "earlier":
            return self.phrases["earlier"]
        if op == "fact":
            return self._dated(matches[0])
        periods = [_distinction(match, matches) for match in matches]
        one_name = len({self._name(match) for match in matches}) == 1 < len(set(periods)) == len(periods)
        is_series = one_name and all(len(part.matches) < 2 for part in parts)
        if is_series and f"{op}_over_time" in self.phrases:
            return self.phrases[f"{op}_over_time"].format(self._name(matches[0]), *periods[::-1])
        names = [self._operand(part) for part in parts]
        listed = [name for part, name in zip(parts, names, strict=True) if part.matches]
        if is_series:
            listed = [self.phrases["dated"].format(self._name(matches[0]), self._list(sorted(periods)))]
        return self.phrases[op].format(*names, all=self._list(listed))

    def _operand(self, part: Candidate) -> str:
        return self.phrases["nested"].format(self.subject(part)) if len(part.parts) > 1 else self.subject(part)

    def _list(self, names: Sequence[str]) -> str:
        return self.phrases["separator"].join(dict.fromkeys(names))

    def _name(self, match: Match) -> str:
        """A cell's label, with the heading and headers that pick it out. A sentence names its figure less neatly."""
        fact = match.fact
        if not match.in_table:
            in_the_question = self.wording.quote(match.words & self.wording.content)
            return fact.label if match.label.precision == 1 and len(self.among) > 1 else in_the_question or fact.label
        by_heading = match.parents.words & self.wording.content & ~match.label.words or not fact.label
        heading = [parent.rstrip(":：") for parent in fact.parents[-1:] if by_heading]
        headers = [header for header in fact.headers if read(header).naming]
        label = [fact.label] if match.label.terms.naming or not headers else []
        if match.is_total_row and len(match.label.terms.naming) == 1 and not heading + headers:
            heading = [self.wording.quote(match.context.words & self.wording.content)]
        return self.phrases["joint"].join(filter(None, heading + label + headers)) or fact.caption

    def _dated(self, match: Match) -> str:
        """With its year, where the facts of one answer differ in that."""
        name = self._name(match)
        if len({other.years for other in self.among}) == 1 or len(match.years) != 1 or str(*match.years) in name:
            return name
        return self.phrases["dated"].format(name, *match.years)
