"""Features by which the second model judges a candidate. None is a word, so they serve either language."""

from collections.abc import Sequence

from tieout.agents.planner.ranker.candidates import CHANGE_CUES, SELECTIONS, SHARE_CUES, Candidate
from tieout.agents.planner.ranker.matching import Match, longest_run
from tieout.agents.planner.ranker.relevance import years_held
from tieout.agents.planner.ranker.scene import Scene
from tieout.agents.planner.ranker.scorer import Features
from tieout.agents.planner.ranker.wording import CUES, Wording, Words, first, union
from tieout.domain.fact import Aspect, Footing
from tieout.domain.quantity import PERCENT, Quantity

_CHANGES = ("change", "increase", "decrease", "difference")
# The cues that each operation answers to. A cue of these that nothing in a candidate answers to counts against it.
_ANSWERS = {
    "fact": (),
    "size": ("absolute",),
    "earlier": (),
    "difference": (*_CHANGES, "minus", "points"),
    "growth": (*_CHANGES, "growth", "return", "share", "as_share", "over", "divide"),
    "decline": ("decrease", "change", "growth"),
    "percent": (*SHARE_CUES, "divide", "over", "margin"),
    "ratio": (*SHARE_CUES, "ratio", "divide", "over"),
    "product": ("product", "paid"),
    "sum": ("sum", "total", "including"),
    "average": ("average",),
    "count": ("count", "count_periods", "kinds"),
    "count_above": ("count", "count_periods", "above", "kinds"),
    "count_below": ("count", "count_periods", "below", "kinds"),
    "above": ("above", "which", "which_period", "kinds"),
    "below": ("below", "which", "which_period", "kinds"),
    "largest": ("largest", "which", "which_period", "kinds"),
    "smallest": ("smallest", "which", "which_period", "kinds"),
    "names": ("which", "which_period", "kinds"),
    "each": ("each",),
}
# The same for an earlier answer, by its operator.
_ANSWERED = {"subtract": _CHANGES, "add": _ANSWERS["sum"], "average": ("average",), "divide": ("ratio",)}
_HARMLESS = ("total", "count", "kinds", "absolute", "paid")
_DEMANDING = (*dict.fromkeys(cue for cues in _ANSWERS.values() for cue in cues), "prose", "suppose")
_FAMILIES = {
    "lookup": ("fact", "size"),
    "earlier": ("earlier",),
    "difference": ("difference",),
    "growth": ("growth", "decline"),
    "quotient": ("percent", "ratio"),
    "product": ("product",),
    "sum": ("sum",),
    "average": ("average",),
    "count": ("count", "count_above", "count_below"),
    "selection": SELECTIONS,
    "listing": ("names", "count"),
    "each": ("each",),
}
_FAMILY_FLAGS = {op: {f"is_{name}": op in ops for name, ops in _FAMILIES.items()} for op in _ANSWERS}
_ORDERED = ("difference", "growth", "decline", "percent", "ratio")


class Describer:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.wording = scene, scene.wording
        self.ranked = sorted(scene.shortlist, key=lambda match: -match.relevance)
        self.demanding = [cue for cue in _DEMANDING if self.wording.cues[cue]]
        self.question = self._question()
        self.known: dict[frozenset[Match], dict[str, float]] = {}

    def describe(self, candidate: Candidate) -> Features:
        facts = frozenset(candidate.matches)
        if facts not in self.known:
            matches = candidate.matches
            self.known[facts] = self.question | self._choice(matches) | self._words(matches) | self._layout(matches)
        flags = _FAMILY_FLAGS[candidate.op]
        return (
            self.known[facts]
            | flags
            | self._rivals(candidate)
            | self._cues(candidate)
            | self._order(candidate)
            | self._history(candidate)
        )

    def _question(self) -> dict[str, float]:
        wording = self.wording
        return {
            "content": wording.weight(wording.content),
            "years": len(wording.years),
            "follows": bool(self.scene.conversation),
            "last_unanswered": bool(self.scene.conversation) and all(each.age > 1 for each in self.scene.earlier),
            "last_size": len(self.scene.earlier[0].matches) if self.scene.earlier else 0,
            "best_relevance": self.ranked[0].relevance,
            "unknown_words": wording.weight(~self.scene.mentioned),
        }

    def _choice(self, matches: Sequence[Match]) -> dict[str, float]:
        """How these facts stand against those left out."""
        relevances = [match.relevance for match in matches]
        others = [match.relevance for match in self.ranked[:12] if match not in matches] or [0]
        return {
            "facts": len(matches),
            "least_relevance": min(relevances),
            "most_relevance": max(relevances),
            "mean_relevance": sum(relevances) / len(matches),
            "best_left_out": others[0],
            "all_left_out": sum(others),
            "lead": min(relevances) - others[0],
            "lead_ratio": min(relevances) / (min(relevances) + others[0] + 1e-6),
            "least_precision": min(match.label.precision for match in matches),
            "most_missing": max(match.label.missing for match in matches),
            "least_header_precision": min(abs(match.headers.precision) for match in matches),
        }

    def _words(self, matches: Sequence[Match]) -> dict[str, float]:
        scene, wording = self.scene, self.wording
        own, words = union(match.own for match in matches), union(match.words for match in matches)
        left = wording.content & ~words
        named = union(longest_run(match.label.words) for match in matches)
        implied = wording.after_total & scene.mentioned if any(match.is_total for match in matches) else 0
        dated = [match for match in matches if match.years]
        years = frozenset().union(*(match.years for match in matches))
        return {
            "cover": 1 - wording.share(left),
            "own_cover": 1 - wording.share(~own),
            "left": wording.weight(left),
            "left_to_rivals": wording.weight(left & scene.named),
            "left_unexcused": wording.weight(left & (scene.named | ~scene.mentioned) & ~implied),
            "cover_with_total": wording.share(words | implied),
            "total_unmet": bool(wording.cues["total"]) and not any(match.is_total for match in matches),
            "last_left": scene.last_left(matches),
            "left_in_table": wording.weight(union(scene.named_in[match.block] for match in matches) & ~own),
            "near_cover": wording.share(own | union(match.context.words for match in matches)),
            "least_claimed": min(_claimed(wording, match, matches) for match in matches),
            "cover_gained": wording.weight(own) - max(wording.weight(match.own) for match in matches),
            "cover_behind": max(wording.weight(match.own) for match in self.ranked[:8]) - wording.weight(own),
            "left_beside_label": wording.weight(left & (named >> 1 | named << 1)),
            "unknown_beside_label": wording.weight(~scene.mentioned & (named >> 1 | named << 1)),
            "qualifiers_left": sum(bool(each & ~words) for each in wording.qualifiers),
            "idle_facts": sum(not (match.own | match.when) & (wording.content | wording.time) for match in matches),
            "time_left": (wording.time & ~union(match.when for match in matches)).bit_count()
            / (1 + bool(wording.hanzi)),
            "time_to_rivals": (scene.named & union(words for _, words in wording.periods) & ~words).bit_count(),
            "years_held": years_held(wording, matches),
            "undated": len(dated) < len(matches),
            "years_unasked": sum(not match.years & wording.years for match in dated) if wording.years else -1,
            "years_outside": sum(not match.years & wording.range for match in dated) if wording.years else -1,
            "range_left": len(wording.range - years),
            "years_in_table": years_held(wording, scene.series(matches[0])),
            "is_range": years == wording.range and len(matches) == len(years) > 1,
            "numeral": (len(matches) in wording.numerals) if wording.numerals else 0.5,
        }

    def _layout(self, matches: Sequence[Match]) -> dict[str, float]:
        series = self.scene.series(matches[0])
        return {
            "one_row": len({match.row for match in matches}) == 1,
            "one_column": len({match.column for match in matches}) == 1,
            "one_block": len({match.block for match in matches}) == 1,
            "items": len({match.item for match in matches}),
            "periods": len({match.closes for match in matches}),
            "series_left": sum(match not in matches for match in series),
            "newer_left": sum(match.closes > max(each.closes for each in matches) for match in series),
            "from_sentences": sum(not match.in_table for match in matches) / len(matches),
            "percentages": sum(match.is_percent for match in matches) / len(matches),
            "negatives": sum(match.fact.quantity.amount < 0 for match in matches) / len(matches),
            "totals": sum(match.is_total for match in matches) / len(matches),
            "printed_changes": sum(match.fact.aspect is Aspect.CHANGE for match in matches) / len(matches),
            "repeats_figure": len({match.fact.quantity.printed for match in matches}) < len(matches),
            "foots": any(match.fact.footing is Footing.FOOTS for match in matches),
            "scale_unknown": any(match.fact.quantity.scale is None for match in matches),
        }

    def _rivals(self, candidate: Candidate) -> dict[str, float]:
        """Whether the rules, or a figure that the document prints, say the same."""
        quantity = candidate.quantity
        printed = [match.fact.quantity for match in self.ranked[:8] if match not in candidate.matches]
        twins = [each for each in printed if abs(abs(each.amount) - abs(quantity.amount)) <= each.resolution / 2]
        return {
            "rules_agree": (1 if agrees(candidate, self.scene.by_rules) else -1) if self.scene.by_rules else 0,
            "printed_too": any(each.amount == quantity.amount for each in twins),
            "printed_rounded": any(abs(each.amount) != abs(quantity.amount) for each in twins),
        }

    def _cues(self, candidate: Candidate) -> dict[str, float]:
        """A cue that is part of a fact's name, as in "average price", asks for nothing."""
        cues = self.wording.cues
        named = union(longest_run(match.label.words) | match.headers.words & ~cues["to"] for match in candidate.matches)
        named |= union(part.words for part in candidate.parts if part.op == "constant")
        answered = {cue for part in (candidate, *candidate.parts) for cue in _answers(part)}
        if candidate.quantity.unit == PERCENT and all(match.is_percent for match in candidate.matches):
            answered.update((*SHARE_CUES, "margin"))
        if any(match.fact.aspect is Aspect.CHANGE for match in candidate.matches):
            answered.update(cue for cue in CHANGE_CUES if cue != "growth" or candidate.quantity.unit == PERCENT)
        free = sorted((cue for cue in self.demanding if cues[cue] & ~named), key=lambda cue: first(cues[cue] & ~named))
        pressing = [cue for cue in free if cue not in _HARMLESS]
        return {f"cue_{cue}": bool(cues[cue] & ~named) for cue in CUES} | {
            "cues_met": sum(cue in _ANSWERS[candidate.op] for cue in free),
            "cues_unmet": sum(cue not in answered for cue in pressing),
            "cues_named": len(self.demanding) - len(free),
            "first_cue_met": (pressing[0] in _ANSWERS[candidate.op]) if pressing else 0.5,
            "unprompted": any(not set(free) & set(_ANSWERS[part.op]) for part in _steps(candidate)),
            "figures_left": (self.wording.figures & ~candidate.words).bit_count(),
            "constants": sum(part.op == "constant" for part in candidate.parts),
            "steps": sum(bool(part.parts) for part in candidate.parts if part.op != "size"),
            "on_sizes": any(part.op == "size" for part in (candidate, *candidate.parts)),
            "money_as_asked": (1 if candidate.quantity.is_money else -1) if self.scene.query.unit == "money" else 0,
            "gives_money": candidate.quantity.is_money,
            "over_whole": candidate.op == "percent" and not 0 <= candidate.quantity.amount < 100,
            "gives_percent": candidate.quantity.unit == PERCENT,
            "sign": -1 if candidate.quantity.amount < 0 else bool(candidate.quantity.amount),
            "declines": candidate.op == "decline",
        }

    def _order(self, candidate: Candidate) -> dict[str, float]:
        """Which operand comes first: in time, in the question and in the table."""
        if candidate.op not in _ORDERED:
            return _UNORDERED
        wording, (left, right) = self.wording, candidate.parts
        here, there = _mention(wording, left, right), _mention(wording, right, left)
        size = abs(left.quantity.amount / right.quantity.amount) if right.quantity.amount else 1000
        both = left.matches and right.matches
        later = _sign(_closes(left) - _closes(right)) if both and _closes(left) and _closes(right) else 0
        return {
            "later_first": later,
            "mentioned_first": _sign(there - here) if here and there else bool(here) / 2 - bool(there) / 2,
            "printed_first": _sign(_place(right) - _place(left)) if both else 0,
            "size": float(min(size, 1000)),
            "left_led_by": wording.leader(here),
            "right_led_by": wording.leader(there),
            "left_relevance": left.relevance,
            "right_relevance": right.relevance,
            "part_of_total": _part_of(self.scene, left, right),
            "precedes": bool(both) and right.matches[0] is self.scene.before(left.matches[0]),
            "left_is_asked": _is_asked(wording, left) - _is_asked(wording, right),
            "right_is_revenue": any(match.fact.metric == "revenue" for match in right.matches),
            "right_is_base": wording.leader(there) - wording.leader(here),
            "right_is_total": any(m.is_total for m in right.matches) - any(m.is_total for m in left.matches),
            "right_is_percent": (right.quantity.unit == PERCENT) - (left.quantity.unit == PERCENT),
            "right_is_constant": (right.op == "constant") - (left.op == "constant"),
            "left_age": left.age,
            "right_age": right.age,
            "right_is_start": _start_of(left, right),
        }

    def _history(self, candidate: Candidate) -> dict[str, float]:
        earlier = self.scene.earlier
        facts = set(candidate.matches)
        recent = [{match for each in earlier[:turns] for match in each.matches} for turns in (1, 2, 3)]
        return {
            "said_ago": next(
                (each.age for each in earlier if each.result.quantity.amount == candidate.quantity.amount), 0
            ),
            "same_operator": bool(earlier) and earlier[0].result.program.op == candidate.program.op,
            "facts_of_turns": next((turns for turns, used in enumerate(recent, 1) if used == facts), 0),
            "in_play": (facts == set(self.scene.in_play)) if earlier else 0.5,
            "unasked_facts": sum(not _claimed(self.wording, m, candidate.matches) for m in facts - recent[-1])
            if earlier
            else 0,
            "new_facts": len(facts - recent[-1]) if earlier else -1,
            "last_facts_left": len(recent[0] - facts),
            "answers_too": sum(0 < part.age <= 2 for part in candidate.parts) / max(len(candidate.parts), 1),
            "uses_earlier": sum(part.op == "earlier" for part in candidate.parts),
            "same_order": next(
                (1 if each.matches == candidate.matches else -1 for each in earlier if set(each.matches) == facts), 0
            ),
        }


_UNORDERED: dict[str, float] = dict.fromkeys(
    (
        *("later_first", "mentioned_first", "printed_first", "size", "left_led_by", "right_led_by", "right_is_base"),
        *("right_is_total", "right_is_percent", "right_is_constant", "left_age", "right_age", "right_is_start"),
        *("left_relevance", "right_relevance", "part_of_total", "right_is_revenue", "precedes", "left_is_asked"),
    ),
    0,
)


def agrees(candidate: Candidate, figures: Sequence[Quantity]) -> bool:
    given = candidate.parts if candidate.op == "each" else () if candidate.op in SELECTIONS else (candidate,)
    return {round(float(each.quantity.amount), 6) for each in given} == {
        round(float(each.amount), 6) for each in figures
    }


def _answers(candidate: Candidate) -> tuple[str, ...]:
    return _ANSWERED.get(candidate.program.op, ()) if candidate.op == "earlier" else _ANSWERS.get(candidate.op, ())


def _steps(candidate: Candidate) -> list[Candidate]:
    return [each for each in (candidate, *candidate.parts) if len(each.parts) > 1]


def _claimed(wording: Wording, match: Match, among: Sequence[Match]) -> float:
    """How many words speak of this fact and of no other among these."""
    alone = (match.own | match.when) & ~union(other.own | other.when for other in among if other is not match)
    return wording.weight(alone) + bool(alone & (wording.time | wording.cues["total"] | wording.figures))


def _is_asked(wording: Wording, operand: Candidate) -> bool:
    return any(match.years & wording.years for match in operand.matches)


def _part_of(scene: Scene, part: Candidate, whole: Candidate) -> float:
    """1 for a cell over its nearest total, less for one further off."""
    totals = scene.totals_over(part.matches[-1]) if part.matches and whole.op == "fact" else []
    return 1 / (1 + totals.index(whole.matches[0])) if totals and whole.matches[0] in totals else 0


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)


def _closes(operand: Candidate) -> int:
    return max(match.closes for match in operand.matches)


def _place(operand: Candidate) -> int:
    source = operand.matches[0].fact.source
    return (source.block * 1000 + source.row) * 1000 + (source.column or 0)


def _mention(wording: Wording, operand: Candidate, other: Candidate) -> Words:
    """The first word that speaks of this operand and not of the other."""
    mine, theirs = (union(m.own | m.when for m in each.matches) or each.words for each in (operand, other))
    return first(mine & ~theirs & (wording.content | wording.time | wording.figures | wording.cues["total"]))


def _start_of(change: Candidate, base: Candidate) -> int:
    """1 if `base` is what an earlier difference started from, -1 if it is where it ended."""
    if change.program.op != "subtract" or base.program not in change.program.args:
        return 0
    return 1 if base.program == change.program.args[1] else -1
