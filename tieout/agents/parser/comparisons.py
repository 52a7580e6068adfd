"""One measure held against what its clause gives: a figure, zero, its own past, its peers or another measure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tieout.agents.parser import dates, measures
from tieout.agents.parser.labels import AGGREGATES, MOVEMENTS, PACES, STATES
from tieout.agents.parser.lexer import Number
from tieout.agents.parser.measures import of
from tieout.agents.parser.movements import earlier, is_fall
from tieout.agents.parser.phrases import Phrases, Unsayable
from tieout.agents.parser.values import FIXED, ZERO, constant, is_amount, percent
from tieout.domain.quantity import PERCENT
from tieout.domain.query import Comparison, Condition, Logic, Measure
from tieout.finance.queries.validation import is_percentage

MIRRORED = {">": "<", ">=": "<=", "<": ">", "<=": ">="}
_OPPOSITE = {">": "<=", ">=": "<", "<": ">=", "<=": ">"}


@dataclass(frozen=True)
class Yardstick:
    phrases: Phrases
    when: dates.When
    signs: Sequence[str]
    numbers: Sequence[Number]
    peers: Phrases
    """The companies or the aggregate to hold it against."""

    def held(self, measure: Measure) -> Condition:
        phrases, signs = self.phrases, self.signs
        if turned := phrases.role(("to_positive", "to_negative")):
            return self._turned(measure, ">" if turned == "to_positive" else "<")
        if pace := phrases.role(PACES):
            rate = replace(measure, periods=()) if measure.op in ("growth", "qoq") else of("growth", measure)
            return self._alone(Comparison(rate, PACES[pace], of("prior", rate)))
        if phrases.of("single_digit"):
            return self._alone(joined("and", [Comparison(measure, ">=", ZERO), Comparison(measure, "<", percent(10))]))
        if fixed := phrases.role(FIXED):
            return self._alone(self._fixed(measure, *FIXED[fixed]))
        if self.peers:
            return joined("and", [self.against(measure, rival) for rival in self._rivals(measure)])
        if phrases.of("negative") and (phrases.of("rise", "fall") or (phrases.of("base") and signs)):
            return self._alone(self._of_loss(measure))
        if phrases.of("base") and not phrases.of(*MOVEMENTS):
            return self.against(measure, ZERO if measure.op == "qoq" else earlier(measure, self.when))
        if self.numbers:
            return self._bounded(measure)
        if signs and phrases.of("base") and phrases.of("growth"):  # "Growth higher than last year's"
            rate = replace(measure, periods=())
            return self.against(rate, earlier(rate, self.when))
        if signs or phrases.of("between") or (phrases.of("than") and not phrases.of("base")):
            raise Unsayable
        if phrases.of("not") and not phrases.of(*STATES, *MOVEMENTS):
            return Comparison(measure, "=", ZERO)
        # From a loss, a rate of growth has no meaning, but a rise has.
        level = measure.args[0] if measure.op == "growth" else None
        is_rate = level and not is_percentage(level) and measures.may_be_negative(level)
        sign = "<" if is_fall(phrases, measure) else ">"
        return Comparison(replace(measure, op="difference") if is_rate else measure, sign, ZERO)

    def against(self, measure: Measure, rival: Measure) -> Condition:
        """Or against a multiple or a share of it."""
        if len(self.signs) != 1 or self.numbers[1:] or self.phrases.of(*STATES):
            raise Unsayable
        sign = MIRRORED[self.signs[0]] if self.phrases.of("fall") else self.signs[0]
        if not self.numbers:
            return Comparison(measure, sign, rival)
        (number,) = self.numbers
        is_own_past = rival.op in ("prior", "at")
        if is_amount(number) or (number.unit == PERCENT and (is_percentage(measure) or is_own_past)):
            raise Unsayable  # "10% lower than last year" is no share of it.
        if number.unit == PERCENT or (number.amount < 1 and not is_percentage(measure) and not is_own_past):
            share = of("percent", measure, rival)
            return Comparison(share, sign, constant(number, share))
        return Comparison(measure, sign, of("multiply", Measure(op="constant", value=number.amount), rival))

    def _alone(self, condition: Condition) -> Condition:
        if self.numbers or self.peers:
            raise Unsayable
        return condition

    def _turned(self, measure: Measure, sign: str) -> Condition:
        level = measure.args[0] if measure.op == "growth" else measure
        was = earlier(level, self.when._replace(months_back=self.when.months_back or 12))
        return self._alone(Logic("and", (Comparison(was, MIRRORED[sign], ZERO), Comparison(level, sign, ZERO))))

    def _fixed(self, measure: Measure, sign: str, points: int) -> Condition:
        if not is_percentage(measure):
            raise Unsayable
        sign = sign[0] if self.signs == [">"] else sign
        is_down = points > 0 and is_fall(self.phrases, measure)
        return Comparison(measure, MIRRORED[sign] if is_down else sign, percent(-points if is_down else points))

    def _of_loss(self, measure: Measure) -> Condition:
        """A loss that widened or narrowed was a loss before, too."""
        level = measure.args[0] if measure.op == "growth" else measure
        was = earlier(level, self.when._replace(months_back=self.when.months_back or 12))
        is_wider = self.phrases.of("rise") or [sign[0] for sign in self.signs] == [">"]
        moved = Comparison(level, "<" if is_wider else ">", was)
        return Logic("and", (Comparison(level, "<", ZERO), Comparison(was, "<", ZERO), moved))

    def _rivals(self, measure: Measure) -> list[Measure]:
        if self.peers.of(*AGGREGATES):
            if len(self.peers) > 1 or self.peers.of("sum"):
                raise Unsayable
            return [of(each.role, measure) for each in self.peers]
        named = [token.value if (token := each.token("company")) else () for each in self.peers]
        if any(len(companies) != 1 for companies in named):
            raise Unsayable
        return [Measure(company, op="of", args=(measure,)) for companies in named for company in companies]

    def _bounded(self, measure: Measure) -> Condition:
        signs, numbers, is_down = self.signs, self.numbers, is_fall(self.phrases, measure)
        if len(numbers) == 2 and not signs:
            signs, numbers = [">=", "<="], sorted(numbers, key=lambda each: each.amount.scaleb(each.scale or 0))
        signs = signs or [">="]  # "Grew 10%" is ten or more.
        if len(numbers) == 1 and len({sign[0] for sign in signs}) == 1:  # "Over 10% or more"
            signs = signs[-1:]
        if len(signs) != len(numbers) or (self.phrases.of("between") and len(numbers) != 2):
            raise Unsayable
        if is_down and any(each.amount < 0 for each in numbers):
            raise Unsayable
        parts: list[Condition] = [
            Comparison(measure, MIRRORED[sign], constant(number._replace(amount=-number.amount), measure))
            if is_down
            else Comparison(measure, sign, constant(number, measure))
            for sign, number in zip(signs, numbers, strict=True)
        ]
        if is_down and signs in (["<"], ["<="]):  # A fall of under 10% is still a fall.
            parts.append(Comparison(measure, "<", ZERO))
        return joined("or" if Phrases(self.phrases[1:]).of("or") and not is_down else "and", parts)


def negated(condition: Condition) -> Condition:
    if isinstance(condition, Comparison) and condition.sign in _OPPOSITE:
        return replace(condition, sign=_OPPOSITE[condition.sign])
    return Logic("not", (condition,))


def joined(op: str, parts: Sequence[Condition]) -> Condition:
    flat = [each for part in parts for each in (part.parts if isinstance(part, Logic) and part.op == op else [part])]
    return Logic(op, tuple(dict.fromkeys(flat))) if len(set(flat)) > 1 else flat[0]
