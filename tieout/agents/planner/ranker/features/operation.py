"""What a candidate does, and whether the question's cues ask for that."""

from tieout.agents.planner.ranker.builder import CHANGE_CUES, SELECTIONS, SHARE_CUES, Candidate
from tieout.agents.planner.ranker.matching import longest_run
from tieout.agents.planner.ranker.scene import Scene
from tieout.agents.planner.ranker.wording import CUES, first, union
from tieout.domain.fact import Aspect
from tieout.domain.quantity import PERCENT

_CHANGES = ("change", "increase", "decrease", "difference")
# The cues that each operation answers to. A cue of these that nothing in a candidate answers to counts against it.
_ANSWERS = {
    "fact": (),
    "size": ("absolute",),
    "earlier": (),
    "difference": (*_CHANGES, "minus", "points"),
    "growth": (*_CHANGES, "growth", "return", "return_on", "share", "as_share", "over", "divide"),
    "decline": ("decrease", "change", "growth"),
    "percent": (*SHARE_CUES, "divide", "over", "margin", "return_on"),
    "ratio": (*SHARE_CUES, "ratio", "divide", "over"),
    "product": ("product", "paid"),
    "sum": ("sum", "total", "including"),
    "average": ("average",),
    "max": ("largest",),
    "min": ("smallest",),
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
    "extreme": ("max", "min"),
    "count": ("count", "count_above", "count_below"),
    "selection": SELECTIONS,
    "listing": ("names", "count"),
    "each": ("each",),
}
_FAMILY_FLAGS = {op: {f"is_{name}": op in ops for name, ops in _FAMILIES.items()} for op in _ANSWERS}
_NO_CUES = {f"cue_{cue}": 0 for cue in CUES}


def describe_cues(scene: Scene, candidate: Candidate) -> dict[str, float]:
    """A cue that is part of a fact's name, as in "average price", asks for nothing."""
    cues = scene.wording.cues
    demanding = [cue for cue in _DEMANDING if cues[cue]]
    named = union(longest_run(match.label.words) | match.headers.words & ~cues["to"] for match in candidate.matches)
    named |= union(part.words for part in candidate.parts if part.op == "constant")
    answered = {cue for part in (candidate, *candidate.parts) for cue in _answers(part)}
    if candidate.quantity.unit == PERCENT and all(match.is_percent for match in candidate.matches):
        answered.update((*SHARE_CUES, "margin", "return_on"))
    if any(match.fact.aspect is Aspect.CHANGE for match in candidate.matches):
        answered.update(cue for cue in CHANGE_CUES if cue != "growth" or candidate.quantity.unit == PERCENT)
    free = sorted((cue for cue in demanding if cues[cue] & ~named), key=lambda cue: first(cues[cue] & ~named))
    pressing = [cue for cue in free if cue not in _HARMLESS]
    return (
        _NO_CUES
        | {f"cue_{cue}": 1 for cue, words in cues.items() if words & ~named and cue in CUES}
        | {
            "cues_met": sum(cue in _ANSWERS[candidate.op] for cue in free),
            "cues_unmet": sum(cue not in answered for cue in pressing),
            "cues_named": len(demanding) - len(free),
            "first_cue_met": (pressing[0] in _ANSWERS[candidate.op]) if pressing else 0.5,
            "unprompted": not candidate.repeats
            and any(not set(free) & set(_ANSWERS[part.op]) for part in _steps(candidate)),
            "figures_left": (scene.wording.figures & ~candidate.words).bit_count(),
        }
    )


def describe_shape(scene: Scene, candidate: Candidate) -> dict[str, float]:
    return _FAMILY_FLAGS[candidate.op] | {
        "constants": sum(part.op == "constant" for part in candidate.parts),
        "steps": sum(bool(part.parts) for part in candidate.parts if part.op != "size"),
        "unsteady": _is_unsteady(candidate),
        "repeats": candidate.repeats,
        "on_sizes": any(part.op == "size" for part in (candidate, *candidate.parts)),
        "money_as_asked": (1 if candidate.quantity.is_money else -1) if scene.question.unit == "money" else 0,
        "money_unmet": bool(scene.wording.money & ~candidate.words) and not candidate.quantity.is_money,
        "gives_money": candidate.quantity.is_money,
        "over_whole": candidate.op == "percent" and not 0 <= candidate.quantity.amount < 100,
        "gives_percent": candidate.quantity.unit == PERCENT,
        "sign": -1 if candidate.quantity.amount < 0 else bool(candidate.quantity.amount),
        "declines": candidate.op == "decline",
    }


def _is_unsteady(candidate: Candidate) -> bool:
    """Figures that belong together are seldom ten times apart."""
    sizes = [abs(part.quantity.amount) for part in candidate.parts]
    return len(sizes) > 1 and max(sizes) > 10 * min(sizes)


def _answers(candidate: Candidate) -> tuple[str, ...]:
    return _ANSWERED.get(candidate.program.op, ()) if candidate.op == "earlier" else _ANSWERS.get(candidate.op, ())


def _steps(candidate: Candidate) -> list[Candidate]:
    return [each for each in (candidate, *candidate.parts) if len(each.parts) > 1]
