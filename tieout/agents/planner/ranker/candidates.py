"""The programs that a question's cues allow, over its most relevant facts."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, permutations, product

from tieout.agents.planner.ranker.groups import Group, groups, is_whole_or_named, parallel
from tieout.agents.planner.ranker.matching import Match, longest_run
from tieout.agents.planner.ranker.scene import Scene
from tieout.agents.planner.ranker.wording import Words, first, union
from tieout.domain.errors import CalculationError
from tieout.domain.fact import Aspect
from tieout.domain.plan import Program, Result
from tieout.domain.quantity import PERCENT, Quantity
from tieout.finance import programs

CHANGE_CUES = ("change", "increase", "decrease", "growth", "return", "difference")
SHARE_CUES = ("percent", "share", "as_share")
RATIO_CUES = (*SHARE_CUES, "ratio", "divide", "over", "per", "margin", "rate", "average")
SUM_CUES = ("sum", "total", "including", "and", "later", "to")
# These give names or several figures, so their `program` only gathers the facts.
SELECTIONS = ("above", "below", "largest", "smallest", "names", "each")
_CHOOSING_CUES = ("which", "which_period", "kinds", "count", "count_periods")
_TAKE_A_CONSTANT = ("minus", "divide", "over", "product", "sum", "above", "below")
_OPERATORS = {"difference": "subtract", "ratio": "divide", "product": "multiply", "sum": "add", "size": "abs"}


@dataclass(slots=True, eq=False)
class Candidate:
    op: str
    program: Program
    quantity: Quantity
    matches: tuple[Match, ...] = ()
    parts: tuple["Candidate", ...] = ()
    words: Words = 0
    """The question's words that its facts and constants account for."""
    age: int = 0
    """How many turns ago it was the answer; 0 if it was not."""

    @property
    def relevance(self) -> float:
        return min((match.relevance for match in self.matches), default=0.5)


class Enumerator:
    def __init__(self, scene: Scene, breadth: int = 1) -> None:
        """`breadth` widens the search, for labelling training questions."""
        self.scene, self.has = scene, scene.wording.has
        self.pairs_kept = 8 * breadth**2
        ranked = scene.ranked
        self.best = [match for match in ranked[: 8 * breadth] if match.relevance >= ranked[0].relevance / 100]
        self.groups = groups(scene, self.best)
        self.made: dict[tuple[str, tuple[Candidate, ...]], Candidate | None] = {}
        self.facts = {match: self._fact(match) for match in scene.matches}
        self.earlier = [
            self._earlier(*each) for each in scene.earlier if len(each.matches) > 1 or each.result.program.args
        ]
        self.constants = [self._constant(*each) for each in scene.wording.numbers if self._is_operand(*each)][:3]

    def candidates(self) -> list[Candidate]:
        found = (*self._lookups(), *self._pairs(), *self._aggregates(), *self._two_steps(), *self._selections())
        return list(dict.fromkeys(filter(None, found)))

    def _lookups(self) -> Iterator[Candidate | None]:
        for match in self.best[:5]:
            yield self.facts[match]
            if match.fact.quantity.amount < 0:
                yield self._call("size", self.facts[match])
        yield from (each for each in self.earlier if each.age == 1 and self.has("rescale", "percent"))

    def _pairs(self) -> Iterator[Candidate | None]:
        operands = [self.facts[match] for match in self.best]
        pairs = sorted(combinations(operands, 2), key=lambda pair: -pair[0].relevance * pair[1].relevance)
        pairs = pairs[: self.pairs_kept]
        pairs += [(each, self.facts[other]) for each in operands[:3] for other in self._partners(each.matches[0])]
        pairs += [(given, each) for given in self.earlier + self.constants for each in operands[:4]]
        pairs += combinations(self.earlier + self.constants, 2)
        pairs += combinations([self.facts[match] for match in self.scene.in_play[:2]], 2)
        for one, other in pairs:
            if one.matches or other.matches:
                yield from self._binary(one, other)
                yield from self._binary(other, one)
                yield from self._symmetric(one, other)

    def _partners(self, match: Match) -> list[Match]:
        """What a fact is often held against without the question naming it."""
        scene = self.scene
        partners = [scene.before(match), *scene.series(match)[:1]] if self.has(*CHANGE_CUES) else []
        partners += scene.totals_over(match) if self.has(*SHARE_CUES) else []
        in_other_units = [each for each in scene.rows[match.row] if each.fact.quantity.unit != match.fact.quantity.unit]
        partners += in_other_units[:2]
        partners += scene.earlier[0].matches[:2] if scene.earlier else ()
        return [other for other in partners if other and other is not match]

    def _binary(self, left: Candidate, right: Candidate) -> Iterator[Candidate | None]:
        comparable = _comparable(left, right)
        if comparable and self.has(*CHANGE_CUES, "minus", "against"):
            yield self._call("difference", left, right)
            yield self._on_sizes("difference", left, right)
        relative = (*SHARE_CUES, "rate") if self.earlier else (*SHARE_CUES, "rate", "over", "divide")
        is_rate = self.has("growth", "return") or (self.has(*CHANGE_CUES) and self.has(*relative))
        if comparable and is_rate and "earlier" not in (left.op, right.op):
            yield self._on_sizes("growth", left, right) or self._call("growth", left, right)
            if self.has("decrease") and left.quantity.amount < right.quantity.amount:
                yield self._call("decline", left, right)
        if self.has(*RATIO_CUES) or (left.op == "earlier" and is_rate):
            yield self._divide(left, right)
            if left.op == "fact" and left.quantity.amount < 0 < right.quantity.amount:
                yield self._divide(self._call("size", left), right)

    def _symmetric(self, one: Candidate, other: Candidate) -> Iterator[Candidate | None]:
        rates = [each.quantity.unit == PERCENT or each.quantity.per is not None for each in (one, other)]
        if self.has("product", "paid") or rates[0] != rates[1]:
            yield self._call("product", one, other)
        if self.has("sum", "including", "total") and one.op != "fact" and _comparable(one, other):
            yield self._call("sum", one, other)

    def _aggregates(self) -> Iterator[Candidate | None]:
        for group in self.groups:
            if _mixes_totals(group):
                continue
            if self.has(*SUM_CUES):
                yield self._over("sum", group)
            if self.has("average"):
                yield self._over("average", group)

    def _two_steps(self) -> Iterator[Candidate | None]:
        best = self.best[:4]
        if self.has(*SHARE_CUES, "ratio", "divide"):
            yield from self._shares_of_sums(best)
        if self.has("minus") and self.has(*SHARE_CUES, "divide"):
            for *netted, base in permutations(best[:3]):
                yield self._divide(self._over("difference", netted), self.facts[base])
        if not self.has(*CHANGE_CUES, "average"):
            return
        if self.has("average") and self.has(*CHANGE_CUES):
            pairs = [(match, old) for match in best if (old := self.scene.before(match))]
            for one, other in permutations(pairs, 2):
                yield self._call("difference", self._over("average", one), self._over("average", other))
        for pair in combinations(best[:3], 2):
            for twin in parallel(self.scene, pair, self.best):
                step = 1 if _in_order(*pair) else -1
                yield from self._across(pair[::step], twin[::step])

    def _shares_of_sums(self, best: Sequence[Match]) -> Iterator[Candidate | None]:
        small = [group for group in self.groups if len(group) <= 3][:6]
        for group, match in ((group, match) for group in small for match in best[:3]):
            if match not in group and all(abs(m.fact.quantity.amount) < abs(match.fact.quantity.amount) for m in group):
                yield self._divide(self._over("sum", group), self.facts[match])
            elif match in group and not any(each.is_total for each in group):
                yield self._divide(self.facts[match], self._over("sum", group))

    def _across(self, pair: Group, twin: Group) -> Iterator[Candidate | None]:
        """One calculation made twice, on two rows or in two periods, and the results compared or averaged."""
        inner = ["difference"] if self.has("difference", "change") and self.has("average") else []
        if pair[0].item == pair[1].item:
            inner += ["growth"] if self.has("difference") and self.has("growth", "return", "percent") else []
        elif self.has("ratio", "margin", "as_share", "share"):
            inner.append("ratio" if self.has("ratio") else "percent")
        for op in inner:
            one, other = self._over(op, pair), self._over(op, twin)
            if self.has("average"):
                yield self._call("average", one, other)
            else:
                yield self._call("difference", one, other)
                yield self._call("difference", other, one)

    def _selections(self) -> Iterator[Candidate | None]:
        for group in self.groups:
            facts = [self.facts[match] for match in group]
            if self._is_chosen_among(group):
                yield from self._picks(facts)
            elif self.has("each", "and") and len(group) <= 4 and not self.has("change", *_CHOOSING_CUES):
                yield self._call("each", *facts)

    def _is_chosen_among(self, group: Group) -> bool:
        if not self.has(*_CHOOSING_CUES) or _mixes_totals(group) or not is_whole_or_named(self.scene, group):
            return False
        over_time = len({match.item for match in group}) == 1
        if self.has("which_period", "count_periods"):
            return over_time or len({match.row for match in group}) == 1 or len({match.column for match in group}) == 1
        return not over_time and all(match.in_table for match in group)

    def _picks(self, facts: Sequence[Candidate]) -> Iterator[Candidate | None]:
        counts = self.has("count", "count_periods")
        if sides := list(filter(self.has, ("above", "below"))):
            for side, limit in product(sides, self.constants):
                yield self._call(f"count_{side}" if counts else side, _in_scale_of(limit, facts[0]), *facts)
        elif counts:
            yield self._call("count", *facts) if self.has("count_periods", "kinds") else None
        else:
            yield from (self._call(op, *facts) for op in list(filter(self.has, ("largest", "smallest"))) or ["names"])

    def _divide(self, top: Candidate | None, bottom: Candidate | None) -> Candidate | None:
        in_points = self.has(*SHARE_CUES, "growth", "margin") and not self.has("ratio")
        if top and bottom and abs(top.quantity.amount) == abs(bottom.quantity.amount):
            return None  # One figure, printed twice.
        return self._call("percent" if in_points else "ratio", top, bottom)

    def _on_sizes(self, op: str, left: Candidate, right: Candidate) -> Candidate | None:
        """Costs and outflows are often printed in brackets, and spoken of without the sign."""
        if max(left.quantity.amount, right.quantity.amount) >= 0:
            return None
        return self._call(op, self._call("size", left), self._call("size", right))

    def _over(self, op: str, group: Iterable[Match]) -> Candidate | None:
        return self._call(op, *(self.facts[match] for match in group))

    def _call(self, op: str, *operands: Candidate | None) -> Candidate | None:
        """None if the figures do not fit together."""
        parts = tuple(filter(None, operands))
        if len(parts) == len(operands) and (op, parts) not in self.made:
            self.made[op, parts] = None
            with suppress(CalculationError):
                program = _program(op, [part.program for part in parts])
                quantity = programs.evaluate(program, self.scene.facts)
                matches = tuple(dict.fromkeys(match for part in parts for match in part.matches))
                words = union(part.words for part in parts)
                self.made[op, parts] = Candidate(op, program, quantity, matches, parts, words)
        return self.made.get((op, parts)) if len(parts) == len(operands) else None

    def _fact(self, match: Match) -> Candidate:
        age = next((each.age for each in self.scene.earlier if each.matches == (match,)), 0)
        return Candidate("fact", programs.fact(match.fact), match.fact.quantity, (match,), (), match.words, age)

    def _earlier(self, age: int, result: Result, matches: tuple[Match, ...]) -> Candidate:
        words = union(match.words for match in matches)
        return Candidate("earlier", result.program, result.quantity, matches, (), words, age)

    def _is_operand(self, number: Quantity, words: Words) -> bool:
        """Not so the 5 of "more than 5 years", which names a column."""
        in_name = any(words & match.own for match in self.best[:4])
        cues = union(self.scene.wording.cues[cue] for cue in _TAKE_A_CONSTANT)
        with_cue = bool(words & (cues << 1 | cues >> 1))
        return number.upper is None and not in_name and (number.is_money or number.unit == PERCENT or with_cue)

    def _constant(self, number: Quantity, words: Words) -> Candidate:
        unit = number.unit if number.is_money or number.unit == PERCENT else None
        return Candidate("constant", programs.constant(number.amount, unit), number, words=words)


def _mixes_totals(group: Group) -> bool:
    """A total is not added to its parts, or ranked among them."""
    return len({match.is_total_row for match in group}) > 1 and len({match.column for match in group}) == 1


def _in_order(one: Match, other: Match) -> bool:
    """The later period first, or else the row that the question names first."""
    if one.item == other.item:
        return one.closes > other.closes
    return first(longest_run(one.label.words)) < first(longest_run(other.label.words))


def _comparable(one: Candidate, other: Candidate) -> bool:
    """Not a result and one of its own inputs, nor a figure and a printed change in one."""
    aspects = [{match.fact.aspect is Aspect.CHANGE for match in each.matches} for each in (one, other)]
    return not set(one.matches) & set(other.matches) and len(aspects[0] | aspects[1]) == 1


def _program(op: str, args: Sequence[Program]) -> Program:
    if op == "decline":
        return programs.call("negate", programs.call("growth", *args))
    return programs.call("count" if op in SELECTIONS else _OPERATORS.get(op, op), *args)


def _in_scale_of(limit: Candidate, figure: Candidate) -> Candidate:
    """Against a table that states no scale, "above $5 million" can only mean above a printed 5."""
    if figure.quantity.scale is not None or not limit.quantity.scale:
        return limit
    printed = limit.quantity.printed
    return Candidate("constant", programs.constant(printed), Quantity(printed), words=limit.words)
