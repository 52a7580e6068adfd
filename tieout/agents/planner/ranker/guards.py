"""What blocks a figure, however sure the models are. A near miss is a believable wrong answer."""

from collections.abc import Callable

from tieout.agents.binder.labels import is_dated_row
from tieout.agents.planner.ranker.builder import SELECTIONS, SHARE_CUES
from tieout.agents.planner.ranker.matching import Match, longest_run
from tieout.agents.planner.ranker.model import Choice
from tieout.agents.planner.ranker.scene import Scene
from tieout.agents.planner.ranker.tasks import spans_of
from tieout.agents.planner.ranker.wording import VOCABULARY, union
from tieout.domain.fact import Consolidation, Footing
from tieout.domain.period import Period
from tieout.domain.quantity import PERCENT
from tieout.finance.words import fold

_OVER_TIME = ("difference", "growth", "decline", "sum", "average")
_COMPARING = ("above", "below", "largest", "smallest", "count_above", "count_below", "max", "min")


def picks_nothing(choice: Choice, scene: Scene) -> bool:
    return choice.candidate.op in SELECTIONS and not spans_of(choice.candidate)


def compares_losses(choice: Choice, scene: Scene) -> bool:
    """Among figures in brackets, "the highest" may mean either end."""
    return choice.candidate.op in _COMPARING and choice.features["negatives"] == 1


def other_period(choice: Choice, scene: Scene) -> bool:
    candidate, wording = choice.candidate, scene.wording
    matches = candidate.matches
    if not wording.years or not all(match.years for match in matches) or any(part.age for part in candidate.parts):
        return False
    when = union(match.when for match in matches)
    unmet = [period for period, words in wording.periods if words & ~when]
    if any(all(_is_plainly_not(period, match) for match in matches) for period in unmet):
        return True
    held = {year for match in matches for year in match.years}
    missing = {period.year for period, words in wording.periods if not words & when} - held
    over_time = len(matches) > 1 and len({match.item for match in matches}) == 1 and candidate.op in _OVER_TIME
    return missing == wording.years or (over_time and bool(missing))


def later_years_left(choice: Choice, scene: Scene) -> bool:
    """ "After 2028" takes every later figure of the schedule."""
    return choice.features["later_left"] > 0


def open_end_for_a_year(choice: Choice, scene: Scene) -> bool:
    """A year that lies beyond a schedule is only a part of its "thereafter"."""
    ends = [match for match in choice.candidate.matches if match.is_open_end and not match.when]
    printed = {
        year for end in ends for each in (*scene.rows[end.row], *scene.columns[end.column]) for year in each.years
    }
    return bool(printed) and max(scene.wording.years, default=0) > max(printed)


def names_an_unread_row(choice: Choice, scene: Scene) -> bool:
    """The row asked for is there, but gave no figure."""
    return choice.features["left_unread"] >= 2


def row_not_named(choice: Choice, scene: Scene) -> bool:
    """The question names the table, and this is just one of its rows."""
    features = choice.features
    return features["unnamed_rows"] == 1 and features["items"] == 1 and bool(scene.wording.sharp)


def nothing_later(choice: Choice, scene: Scene) -> bool:
    """ "The previous year's" figure is one that another follows."""
    match, asks_earlier = choice.candidate.matches[0], scene.wording.cues["earlier"] & ~choice.candidate.words
    is_plain = choice.features["is_lookup"] and not scene.wording.years and not scene.conversation
    return bool(asks_earlier and is_plain) and scene.layout.after(match) is None


def undated_in_another_year(choice: Choice, scene: Scene) -> bool:
    """A figure with no date of its own is of the document's year, if the document states one."""
    stated = {document.profile.period.year for document in scene.evidence.documents if document.profile.period}
    undated = not any(match.years or match.when for match in choice.candidate.matches)
    return undated and bool(stated and scene.wording.years) and not stated & scene.wording.range


def refers_to_nothing(choice: Choice, scene: Scene) -> bool:
    """ "That" cannot be an answer that was not given."""
    leans_back = scene.wording.has("reference") or not scene.wording.content
    unanswered = scene.conversation is not None and not scene.conversation.answered
    unnamed = [
        match for match in choice.candidate.matches if not scene.wording.weight(match.label.words | match.headers.words)
    ]
    return leans_back and unanswered and bool(unnamed) and (scene.last_left(unnamed) > 0.5 or not scene.last.content)


def qualifier_left(choice: Choice, scene: Scene) -> bool:
    return any(words & ~choice.candidate.words for words in scene.wording.qualifiers)


def look_alike(choice: Choice, scene: Scene) -> bool:
    """The question has a word that the document lacks, just where the label has another: 原材料 for 周转材料."""
    lacking = scene.wording.content & ~scene.mentioned
    partial = [match for match in choice.candidate.matches if match.in_table and 0 < match.label.precision <= 0.5]
    return any(lacking & longest_run(match.label.words) >> 1 for match in partial)


def narrowed(choice: Choice, scene: Scene) -> bool:
    """ "Revenue in Asia" or "online revenue", where the facts lack that word and the document is not about it."""
    return choice.features["passing_narrowing"] > 0


def other_measure(choice: Choice, scene: Scene) -> bool:
    """Warehousing costs are not warehousing revenue, and a sentence must say what it measures."""
    is_quoted = choice.features["is_lookup"] and choice.features["from_sentences"]
    asked = scene.wording.measures & scene.wording.content
    return bool(choice.features["other_measure"] or (is_quoted and asked and not asked & choice.candidate.words))


def other_noun(choice: Choice, scene: Scene) -> bool:
    """Nor is "warehousing space", if the document never speaks of space."""
    named = union(longest_run(match.label.words) for match in choice.candidate.matches if match.in_table)
    return bool(named << 1 & scene.wording.sharp & ~scene.mentioned)


def hanzi_left(choice: Choice, scene: Scene) -> bool:
    """No real Chinese question was in training, so the models cannot tell which unknown words are harmless."""
    return scene.wording.weight(scene.wording.hanzi & ~scene.mentioned) >= 1


def rate_for_amount(choice: Choice, scene: Scene) -> bool:
    """毛利 is not 毛利率, nor "tax" the tax rate."""
    wording = scene.wording
    follows_a_rate = any(each.age == 1 and each.result.quantity.unit == PERCENT for each in scene.earlier)
    said = wording.text + (scene.last.text if follows_a_rate else "")
    if wording.has(*SHARE_CUES, "growth", "points") or any(rate in said for rate in VOCABULARY["rates"]):
        return False
    named = [match for match in choice.candidate.matches if match.is_percent and wording.weight(match.own)]
    names = [name for m in named if m.fact.metric not in wording.metrics for name in (m.fact.label, *m.fact.headers)]
    return any(fold(name).rstrip("(%) ").endswith(tuple(VOCABULARY["rates"])) for name in names)


def amount_for_rate(choice: Choice, scene: Scene) -> bool:
    """销售费用率 is not 销售费用."""
    named = union(match.own for match in choice.candidate.matches)
    asks_rate = any(scene.wording.cues[cue] & ~named for cue in ("rate", "margin", "return_on"))
    return asks_rate and choice.candidate.quantity.is_money


def too_few_periods(choice: Choice, scene: Scene) -> bool:
    """A three-year average needs three years."""
    features = choice.features
    return choice.candidate.op in ("sum", "average") and features["items"] == 1 and features["numeral"] == 0


def other_company(choice: Choice, scene: Scene) -> bool:
    entities = {match.fact.entity for match in choice.candidate.matches} - {None}
    return not entities <= set(scene.question.entities) if scene.question.entities else len(entities) > 1


def other_basis(choice: Choice, scene: Scene) -> bool:
    """A parent company's figure needs asking for, if there is a group's; asked for, nothing else will do."""
    bases = {match.fact.basis.consolidation for match in choice.candidate.matches}
    if scene.question.basis.consolidation is Consolidation.PARENT:
        return Consolidation.CONSOLIDATED in bases or (not scene.is_short and None in bases)
    others = any(fact.basis.consolidation is not Consolidation.PARENT for fact in scene.evidence.facts)
    return Consolidation.PARENT in bases and (others or not scene.is_short)


def does_not_foot(choice: Choice, scene: Scene) -> bool:
    return any(match.fact.footing is Footing.BROKEN for match in choice.candidate.matches)


def words_left(choice: Choice, scene: Scene) -> bool:
    """Of the question's, or of the label's."""
    features = choice.features
    return any(features[name] for name in ("left", "cues_unmet", "figures_left")) or features["least_precision"] < 1


def periods_not_as_named(choice: Choice, scene: Scene) -> bool:
    facts, named = [match.fact for match in choice.candidate.matches], scene.question.periods
    held = [fact.period for fact in facts if fact.period and fact.basis.guidance == scene.question.basis.guidance]
    lengths_fit = all(period.months in {0, *(each.months for each in named)} for period in held)
    return (
        len(held) < len(facts) or not lengths_fit or {each.closes for each in held} != {each.closes for each in named}
    )


def another_fits(choice: Choice, scene: Scene) -> bool:
    """Another table, or another report, prints a different figure under the same words."""
    return any(_ties(match, other) for match in choice.candidate.matches for other in scene.matches)


Guard = Callable[[Choice, Scene], bool]
ALWAYS: tuple[Guard, ...] = (
    picks_nothing,
    compares_losses,
    other_period,
    later_years_left,
    open_end_for_a_year,
    names_an_unread_row,
    row_not_named,
    nothing_later,
    undated_in_another_year,
    refers_to_nothing,
    qualifier_left,
    look_alike,
    narrowed,
    other_measure,
    other_noun,
    hanzi_left,
    rate_for_amount,
    amount_for_rate,
    too_few_periods,
    other_company,
    other_basis,
    does_not_foot,
)
# Among thousands of facts something always looks alike, so nothing is left to the models' judgement.
IN_A_REPORT: tuple[Guard, ...] = (*ALWAYS, words_left, periods_not_as_named, another_fits)


def objection(choice: Choice, scene: Scene) -> str | None:
    """The name of the first guard that blocks the choice."""
    return next((guard.__name__ for guard in (ALWAYS if scene.is_short else IN_A_REPORT) if guard(choice, scene)), None)


def _is_plainly_not(asked: Period, match: Match) -> bool:
    """Another day of a daily series, or a whole year for a part of one."""
    period = match.fact.period
    if period is None:
        return False
    if asked.end and is_dated_row(match.fact):
        return period.end != asked.end
    return 0 < asked.months < 12 and period.months == 12 and not match.headers.terms.naming


def _ties(match: Match, other: Match) -> bool:
    fits_as_well = not match.words & ~other.words and other.label.precision == 1 and other.closes == match.closes
    is_alike = (other.is_percent, other.fact.aspect) == (match.is_percent, match.fact.aspect)
    return fits_as_well and is_alike and not other.fact.quantity.agrees_with(match.fact.quantity)
