"""The weighted ranking, and the checks that a consensus must pass."""

from collections.abc import Sequence
from itertools import combinations
from math import isclose
from statistics import mean

from tieout.domain.deliberation import Opinion, Panel, Round, Tally
from tieout.finance.words import terms

QUORUM = 2
_ALIKE = 0.5


def count(panel: Panel, said: Sequence[Opinion], rounds: tuple[Round, ...]) -> Tally:
    """`said` is the newest first. An opinion stands until its persona gives another, so a timeout silences nobody."""
    latest = {opinion.persona: opinion for opinion in reversed(said) if opinion.ranking}
    weighted = [
        (latest[s.persona], s.weight * latest[s.persona].conviction) for s in panel.seats if s.persona in latest
    ]
    opinions, options = tuple(opinion for opinion, _ in weighted), range(len(panel.options))
    points = [
        sum(
            weight * (len(options) - 1 - each.ranking.index(option))
            for each, weight in weighted
            if option in each.ranking
        )
        for option in options
    ]
    leader = max(options, key=points.__getitem__)
    agreement = sum(weight for each, weight in weighted if each.ranking[0] == leader) / (
        sum(w for _, w in weighted) or 1
    )
    is_tied = sum(isclose(each, points[leader]) for each in points) > 1
    checks = {
        "quorum": sum(bool(each.reason.evidence) for each in opinions) >= QUORUM,
        "ranked": not is_tied and all(len(each.ranking) == len(options) for each in opinions),
        "agreed": round(agreement, 9) >= panel.agreement_needed,
        "dissent_on_record": _dissent_on_record(opinions, leader),
        "challenged": not _look_alike([each for each in said if each.round is Round.OPENING])
        or sum(each.round is Round.ADVERSARIAL for each in said) >= QUORUM,
    }
    scores = tuple(each / (sum(points) or 1) for each in points)
    return Tally(opinions, scores, leader, agreement, tuple(name for name, met in checks.items() if not met), rounds)


def next_round(tally: Tally) -> Round | None:
    if not tally.unmet or not tally.opinions:
        return None
    wants_a_challenge = "challenged" in tally.unmet or tally.unmet == ("dissent_on_record",)
    return Round.ADVERSARIAL if wants_a_challenge else Round.DEBATE


def _dissent_on_record(opinions: Sequence[Opinion], leader: int) -> bool:
    """Each dissenter has given its evidence. With no dissenter, someone has given the evidence against."""
    dissenters = [each for each in opinions if each.ranking[0] != leader]
    return (
        all(each.reason.evidence for each in dissenters)
        if dissenters
        else any(each.objection.evidence for each in opinions)
    )


def _look_alike(opening: Sequence[Opinion]) -> bool:
    """All chose the same at once, and either in much the same words or with the very same ranking and conviction."""
    if len(opening) < QUORUM or len({each.ranking[:1] for each in opening}) > 1:
        return False
    reasons = [set(terms(each.reason.text)) for each in opening]
    overlap = mean(len(a & b) / len(a | b) if a | b else 1 for a, b in combinations(reasons, 2))
    return overlap >= _ALIKE or len({(each.ranking, each.conviction) for each in opening}) == 1
