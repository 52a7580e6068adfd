"""Features by which the first model judges whether a fact is part of the answer."""

from collections import Counter
from collections.abc import Sequence

from tieout.agents.planner.ranker.matching import Match, longest_run, read, sides_of
from tieout.agents.planner.ranker.scene import Scene
from tieout.agents.planner.ranker.scorer import Description
from tieout.agents.planner.ranker.wording import Wording, Words, each_of, first, union
from tieout.domain.fact import Aspect

# Each is also given as its distance from the best of the shortlist.
_COMPETING = (
    "guess",
    "cover",
    "own_cover",
    "label_cover",
    "label_precision",
    "header_fit",
    "label_fit",
    "time",
    "run",
    "rarity",
    "near_cover",
    "carried_cover",
    "sharp_own",
    "said_before",
)


def describe_facts(scene: Scene) -> list[Description]:
    question = _question(scene)
    rivals = Counter(match.own & scene.wording.content for match in scene.shortlist)
    standing = {own: _standing(scene.wording, own, rivals) for own in rivals}
    rows = [
        question
        | standing[match.own & scene.wording.content]
        | _names(scene, match)
        | _time(scene, match)
        | _kind(scene, match)
        | _place(scene, match)
        | _history(scene, match)
        for match in scene.shortlist
    ]
    leader = max(scene.shortlist, key=lambda match: match.guess - match.is_total)
    for match, row in zip(scene.shortlist, rows, strict=True):
        row |= _beside(scene, match, leader)
    for name in _COMPETING:
        best = max(row[name] for row in rows)
        for row in rows:
            row[f"{name}_behind"] = best - row[name]
    described = zip(scene.shortlist, rows, strict=True)
    return [Description(row, peers=(None, ("row", match.row), match.column)) for match, row in described]


def _question(scene: Scene) -> dict[str, float]:
    wording = scene.wording
    return {
        "content": wording.weight(wording.content),
        "years": len(wording.years),
        "asks_change": wording.has("change", "increase", "decrease", "growth", "return"),
        "asks_difference": wording.has("difference", "minus"),
        "asks_percent": wording.has("percent", "growth"),
        "asks_growth": wording.has("growth", "return"),
        "asks_part": wording.has("percent", "share", "as_share"),
        "asks_margin": wording.has("margin", "return_on"),
        "asks_share": wording.has("share", "as_share", "ratio", "divide"),
        "asks_average": wording.has("average"),
        "asks_total": wording.has("total", "sum"),
        "asks_many": wording.has("count", "which", "which_period", "kinds"),
        "asks_and": wording.has("and"),
        "asks_earlier": wording.has("earlier"),
        "refers": wording.has("reference"),
        "follows": bool(scene.conversation),
        "asks_return": wording.has("return", "return_on"),
        "asks_minus": wording.has("minus"),
        "asks_span": max(wording.numerals, default=0),
        "asks_start": bool(wording.starts),
        "asks_end": bool(wording.ends),
        "asks_money": bool(wording.money),
        "asks_beyond": bool(wording.beyond),
        "asks_later": wording.has("later"),
        "in_tables": wording.share(scene.named),
        "unread": wording.weight(scene.unread),
    }


def _standing(wording: Wording, own: Words, rivals: Counter[Words]) -> dict[str, float]:
    """How the words that a fact accounts for compare with those of the others."""
    return {
        "outdone": max((wording.weight(other & ~own) for other in rivals if other & own == own), default=0),
        "rivals": rivals[own],
        "rarity": sum(wording.weight(word) / sum(bool(word & other) for other in rivals) for word in each_of(own)),
        "alone_for": wording.weight(own & ~union(other for other in rivals if other != own)),
    }


def _names(scene: Scene, match: Match) -> dict[str, float]:
    wording, label, headers = scene.wording, match.label, match.headers
    own = match.own & wording.content
    return {
        "guess": match.guess,
        "cover": wording.share(match.words),
        "own_cover": wording.share(own),
        "label_cover": wording.share(label.words),
        "label_weight": wording.weight(label.words),
        "label_precision": label.precision,
        "label_missing": label.missing,
        "label_fit": wording.weight(label.words) - label.missing / 2,
        "run": longest_run(label.words).bit_count() / (2 if wording.hanzi else 1),
        "parents_weight": wording.weight(match.parents.words & ~label.words),
        "parents_precision": match.parents.precision,
        "header_weight": wording.weight(headers.words & ~label.words),
        "header_precision": headers.precision,
        "header_fit": wording.weight(headers.words) - headers.missing / 2,
        "context_weight": wording.weight(match.context.words & ~match.own),
        "unaccounted": wording.weight(scene.named & ~match.words),
        "near_cover": wording.share(own | match.context.words),
        "wider_weight": wording.weight(match.wider & ~own & ~match.context.words),
        "left_in_table": wording.weight(scene.named_in[match.block] & ~match.own),
        "place": (first(own) - 1 & wording.content).bit_count() / wording.content.bit_count() if own else -1,
        "led_by": wording.leader(first(longest_run(label.words) or match.when)),
        "metric": match.fact.metric in wording.metrics,
        "cues_in_name": (match.own & wording.cued & ~wording.cues["filler"] & ~wording.cues["of"]).bit_count(),
        "numbers_unsaid": sum(
            len(term) < 4 and term.isdigit() for term in wording.unsaid(label.terms.every | headers.terms.every)
        ),
        "uses_total": bool(match.own & wording.cues["total"]),
        "row_best": max(other.guess for other in scene.rows[match.row]) - match.guess,
        "column_best": max(other.guess for other in scene.columns[match.column]) - match.guess,
        "block_best": max(other.guess for other in scene.shortlist if other.block == match.block) - match.guess,
    }


def _beside(scene: Scene, match: Match, leader: Match) -> dict[str, float]:
    """How it lies to the fact that looks best."""
    return {
        "leaders_row": match.row == leader.row,
        "leaders_column": match.column == leader.column,
        "after_total": scene.wording.weight(scene.wording.after_total & ~match.own) if match.is_total else -1,
        "leaders_total": match in scene.layout.totals_over(leader),
        "adds_to_leader": scene.wording.weight(match.own & ~leader.own),
        "precedes_leader": match is scene.layout.before(leader),
        "leaders_block": match.block == leader.block,
        "leaders_time": match.closes == leader.closes,
        "leaders_unit": match.fact.quantity.unit == leader.fact.quantity.unit,
        "larger_than_leader": abs(match.fact.quantity.amount) > abs(leader.fact.quantity.amount),
    }


def _time(scene: Scene, match: Match) -> dict[str, float]:
    wording, series = scene.wording, scene.layout.series(match)
    known = bool(match.years and wording.years)
    return {
        "dated": bool(match.years),
        "year_asked": bool(match.years & wording.years) if known else 0.5,
        "year_in_range": bool(match.years & wording.range) if known else 0.5,
        "years_after": min(max(max(match.years) - max(wording.years), -3), 3) if known else 0,
        "year_printed": bool(wording.years & (match.label.terms.years | match.headers.terms.years)),
        "time": match.when.bit_count() / max(wording.time.bit_count(), 1),
        "period_asked": bool(match.fact.period and wording.words_for(match.fact.period)),
        "series": len(series),
        "newer": sum(other.closes > match.closes for other in series),
        "older": sum(other.closes < match.closes for other in series),
        "within_span": sum(other.closes < match.closes for other in series) < max(wording.numerals, default=0),
        "series_years": years_held(wording, series),
    }


def years_held(wording: Wording, matches: Sequence[Match]) -> float:
    """The part of the years asked for that these facts are of; -1 if none is asked for."""
    held = wording.years & frozenset().union(*(match.years for match in matches))
    return len(held) / len(wording.years) if wording.years else -1


def _kind(scene: Scene, match: Match) -> dict[str, float]:
    fact = match.fact
    return {
        "in_table": match.in_table,
        "zero": not fact.quantity.amount,
        "percent": match.is_percent,
        "money": fact.quantity.is_money,
        "per_unit": fact.quantity.per is not None,
        "printed_change": fact.aspect is Aspect.CHANGE,
        "printed_share": fact.aspect is Aspect.SHARE,
        "total_row": match.is_total_row,
        "total_column": match.is_total_column,
        "bare": not match.in_table and fact.quantity.unit is None and not fact.quantity.scale,
        "price": match.is_price,
        "open_end": match.is_open_end,
        "sum": match.is_sum,
        "first_row": match is scene.columns[match.column][0],
        "last_row": match is scene.columns[match.column][-1],
        "last_column": match is scene.rows[match.row][-1],
        "first_column": match is scene.rows[match.row][0],
        "row_length": len(scene.rows[match.row]),
    }


def _place(scene: Scene, match: Match) -> dict[str, float]:
    """Its part in a roll-forward, and the words on either side of it in a sentence."""
    layout, wording = scene.layout, scene.wording
    balances = layout.balances(match)
    leading, trailing = map(read, sides_of(match.fact))
    before, after, pairs = wording.find(leading.every), wording.find(trailing.every), read(scene.question.text).pairs
    return {
        "index": layout.is_index(match),
        "rounds_a_cell": not match.in_table and _rounds_a_cell(scene, match),
        "balance": match in balances,
        "closing": match in balances[1:],
        "movement": bool(balances) and match not in balances,
        "said_before": wording.weight(before),
        "said_after": wording.weight(after),
        "gap_before": _gap(wording, leading.in_order[::-1]),
        "gap_after": _gap(wording, trailing.in_order),
        "pairs_in_names": len(pairs & (match.label.terms.pairs | match.headers.terms.pairs)),
        "pairs_beside": len(pairs & match.context.terms.pairs),
        "time_beside": bool((before | after) & wording.time),
        "time_in_sentence": bool(match.wider & wording.time),
        "said_first": 0 if match.in_table else wording.weight(scene.rows[match.row][0].context.words),
        "sharp_left": wording.weight(wording.sharp & ~match.words),
        "sharp_own": wording.weight(wording.sharp & (match.own | match.context.words)),
        "printed_in_question": any(each.agrees_with(match.fact.quantity) for each, _ in wording.numbers),
        "names_in_prose": wording.weight(match.label.words & scene.topic),
        "own_beyond_topic": wording.weight(match.own & ~scene.topic),
    }


def _gap(wording: Wording, outwards: Sequence[str]) -> int:
    """How many words lie between a figure and the nearest that the question has."""
    return next((at for at, term in enumerate(outwards) if wording.places.get(term, 0) & wording.content), 30)


def _rounds_a_cell(scene: Scene, match: Match) -> bool:
    """A sentence's "$283.7 million" is often a table's 283,710 thousand."""
    size, slack = abs(match.fact.quantity.amount), match.fact.quantity.resolution / 2
    return any(other.in_table and abs(abs(other.fact.quantity.amount) - size) <= slack for other in scene.shortlist)


def _step_as_asked(scene: Scene, match: Match, last: Sequence[Match]) -> bool:
    """Whether it is the last answer's item in the year now asked for, or the row now asked for in its year."""
    wording = scene.wording
    if wording.years or wording.has("earlier"):
        timely = match.years & wording.years or any(match is scene.layout.before(other) for other in last)
        return bool(timely) and any(match in scene.layout.series(other) for other in last)
    return bool(wording.weight(match.label.words)) and any(match.column == other.column for other in last)


def _history(scene: Scene, match: Match) -> dict[str, float]:
    last = scene.earlier[0].matches if scene.earlier else ()
    return {
        "used_ago": next((each.age for each in scene.earlier if match in each.matches), 9),
        "item_ago": next((each.age for each in scene.earlier if any(match.item == m.item for m in each.matches)), 9),
        "row_ago": next((each.age for each in scene.earlier if any(match.row == m.row for m in each.matches)), 9),
        "time_ago": next(
            (each.age for each in scene.earlier if any(match.closes == m.closes for m in each.matches)), 9
        ),
        "last_block_again": any(match.block == other.block for other in last),
        "last_row_again": any(match.row == other.row for other in last),
        "last_column_again": any(match.column == other.column for other in last),
        "months_since_last": min(max(match.closes - last[0].closes, -36), 36) if last else 0,
        "last_size": len(last),
        "last_base": len(last) > 1 and match is last[-1],
        "last_was_sum": bool(last) and scene.earlier[0].result.program.op == "add",
        "in_play": match in scene.in_play,
        "step_as_asked": _step_as_asked(scene, match, last),
        "carried_over": scene.carried_over(match),
        "carried_cover": 1 - scene.last_left([match]),
        "year_again": bool(
            scene.conversation and match.years & {each.year for each in scene.conversation.question.periods}
        ),
    }
