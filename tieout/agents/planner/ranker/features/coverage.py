"""How well a candidate's facts, together, account for the question."""

from collections.abc import Sequence

from tieout.agents.planner.ranker.features.relevance import years_held
from tieout.agents.planner.ranker.matching import Match, longest_run
from tieout.agents.planner.ranker.scene import Scene
from tieout.agents.planner.ranker.wording import Wording, union
from tieout.domain.fact import Aspect, Footing


def describe_coverage(scene: Scene, matches: Sequence[Match]) -> dict[str, float]:
    return _choice(scene, matches) | _words(scene, matches) | _time(scene, matches) | _layout(scene, matches)


def _choice(scene: Scene, matches: Sequence[Match]) -> dict[str, float]:
    """How these facts stand against those left out."""
    relevances = [match.relevance for match in matches]
    others = [match.relevance for match in scene.ranked[:12] if match not in matches] or [0]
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


def _words(scene: Scene, matches: Sequence[Match]) -> dict[str, float]:
    wording = scene.wording
    own, words = union(match.own for match in matches), union(match.words for match in matches)
    left = wording.content & ~words
    named = union(longest_run(match.label.words) for match in matches)
    implied = wording.after_total & scene.mentioned if any(match.is_total for match in matches) else 0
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
        "least_claimed": min(claimed(wording, match, matches) for match in matches),
        "cover_behind": max(wording.weight(match.own) for match in scene.ranked[:8]) - wording.weight(own),
        "left_beside_label": wording.weight(left & (named >> 1 | named << 1)),
        "unknown_beside_label": wording.weight(~scene.mentioned & (named >> 1 | named << 1)),
        "qualifiers_left": sum(bool(each & ~words) for each in wording.qualifiers),
        "idle_facts": sum(not (match.own | match.when) & (wording.content | wording.time) for match in matches),
    }


def _time(scene: Scene, matches: Sequence[Match]) -> dict[str, float]:
    wording, when = scene.wording, union(match.when for match in matches)
    dated = [match for match in matches if match.years]
    years = frozenset().union(*(match.years for match in matches))
    span = max(years, default=0) - min(years, default=0)
    return {
        "time_left": (wording.time & ~when).bit_count() / (2 if wording.hanzi else 1),
        "time_to_rivals": (scene.named & union(words for _, words in wording.periods) & ~when).bit_count(),
        "years_held": years_held(wording, matches),
        "undated": len(dated) < len(matches),
        "years_unasked": sum(not match.years & wording.years for match in dated) if wording.years else -1,
        "years_outside": sum(not match.years & wording.range for match in dated) if wording.years else -1,
        "range_left": len(wording.range - years),
        "years_in_table": years_held(wording, scene.series(matches[0])),
        "is_range": years == wording.range and len(matches) == len(years) > 1,
        "numeral": bool({len(matches), span} & wording.numerals) if wording.numerals else 0.5,
    }


def _layout(scene: Scene, matches: Sequence[Match]) -> dict[str, float]:
    series = scene.series(matches[0])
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
        "foots": any(match.fact.footing is Footing.FOOTS for match in matches),
        "scale_unknown": any(match.fact.quantity.scale is None for match in matches),
    }


def claimed(wording: Wording, match: Match, among: Sequence[Match]) -> float:
    """How many words speak of this fact and of no other among these."""
    alone = (match.own | match.when) & ~union(other.own | other.when for other in among if other is not match)
    return wording.weight(alone) + bool(alone & (wording.time | wording.cues["total"] | wording.figures))
