"""From the chosen candidate to the tasks of a plan, with what was computed said in plain words."""

from collections.abc import Sequence

from tieout.agents.planner.ranker.candidates import SELECTIONS, Candidate
from tieout.agents.planner.ranker.matching import Match
from tieout.agents.planner.ranker.scene import Scene
from tieout.agents.planner.ranker.wording import VOCABULARY
from tieout.domain.plan import Task


def tasks_for(candidate: Candidate, scene: Scene, confidence: float) -> tuple[Task, ...]:
    if candidate.op == "each":
        in_order_asked = sorted(candidate.parts, key=lambda part: part.words ^ _shared(candidate.parts))
        return tuple(task for part in in_order_asked for task in tasks_for(part, scene, confidence))
    facts = [match.fact for match in candidate.matches]
    periods = [fact.period for fact in facts if fact.period]
    one_period = len(periods) == len(facts) and len({period.closes for period in periods}) == 1
    wording = VOCABULARY["subjects"].get(scene.query.language, VOCABULARY["subjects"]["en"])
    spans = spans_of(candidate) if candidate.op in SELECTIONS else ()
    task = Task(
        subject=_subject(candidate, candidate.matches, wording),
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


def _shared(parts: Sequence[Candidate]) -> int:
    words = -1
    for part in parts:
        words &= part.words
    return words


def _distinction(match: Match, among: Sequence[Match]) -> str:
    """What tells a fact from the others."""
    fact = match.fact
    same_item = len({other.item for other in among}) == 1
    if same_item and len(match.years) == 1 and len({other.years for other in among}) == len(among):
        return str(*match.years)
    headers = [header for header in fact.headers if not all(header in other.fact.headers for other in among)]
    return " ".join(headers) if headers and len({other.row for other in among}) == 1 else fact.label


def _name(match: Match) -> str:
    """Its label, with the heading or header that the question picked it by."""
    fact = match.fact
    parents = fact.parents[-1:] if match.parents.words & ~match.label.words & ~match.when or not fact.label else ()
    headers = fact.headers if match.headers.terms.naming else ()
    return (
        ", ".join(filter(None, (*(parent.rstrip(":：") for parent in parents), fact.label, *headers))) or fact.caption
    )


def _subject(candidate: Candidate, among: Sequence[Match], wording: dict[str, str]) -> str:
    if candidate.op == "constant":
        return f"{candidate.quantity.amount:,f}{'%' if candidate.quantity.unit == '%' else ''}"
    if candidate.op == "earlier":
        return wording["earlier"]
    if candidate.op == "fact":
        return _dated(candidate.matches[0], among, wording)
    op, parts = candidate.op, candidate.parts
    if op in ("difference", "growth", "decline") and all(len(part.matches) == 1 for part in parts):
        new, old = (part.matches[0] for part in parts)
        if new.item == old.item and new.closes > old.closes > 0:
            years = [_distinction(match, (new, old)) for match in (old, new)]
            return wording[f"{op}_over_time"].format(_name(new), *years)
    names = [_subject(part, among, wording) for part in parts]
    names = [wording["nested"].format(name) if len(p.parts) > 1 else name for p, name in zip(parts, names, strict=True)]
    listed = [name for part, name in zip(parts, names, strict=True) if part.op != "constant"]
    return wording[op].format(*names, all=wording["separator"].join(dict.fromkeys(listed)))


def _dated(match: Match, among: Sequence[Match], wording: dict[str, str]) -> str:
    """With its year, where the facts of one answer differ in that."""
    name = _name(match)
    if len({other.years for other in among}) == 1 or len(match.years) != 1 or str(*match.years) in name:
        return name
    return wording["dated"].format(name, *match.years)
