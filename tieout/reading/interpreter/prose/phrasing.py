"""What a sentence says of each of its figures: what it is of, whether it is a change, and of when."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, dropwhile, pairwise, takewhile

from tieout.domain.fact import Aspect
from tieout.domain.period import Period
from tieout.domain.quantity import PERCENT
from tieout.reading.interpreter.prose.clauses import Clause, Slot, Token, firm, name

_MOVES = frozenset({"rise", "fall"})


@dataclass(slots=True)
class Claim:
    slot: Slot
    label: str = ""
    is_subject: bool = False
    """Whether the label is all that the sentence says the figure is of."""
    aspect: Aspect = Aspect.LEVEL
    falls: bool = False
    is_baseline: bool = False
    period: Period | None = None


def read_claims(sentence: str, slots: Sequence[Slot], dates: Sequence[Token], default: Period | None) -> list[Claim]:
    claims: list[Claim] = []
    for slot in slots:
        claim = Claim(slot)
        if claims and _only_continues(slot, claims[-1].slot):
            last = claims[-1]
            claim = Claim(slot, last.label, last.is_subject, last.aspect, last.falls, last.is_baseline)
        else:
            _set_aspect(claim, sentence)
            _set_label(claim, claims, sentence)
        claims.append(claim)
    _set_periods(claims, dates, sentence, default)
    return claims


def _only_continues(slot: Slot, last: Slot) -> bool:
    """The next of a list, or the same change again: "$5 million, or 3%"."""
    words = firm(token for clause in slot.lead for token in clause)
    return not last.tail and all("breaks" in token.cues and "comparing" not in token.cues for token in words)


def _set_aspect(claim: Claim, sentence: str) -> None:
    figure, lead, tail = claim.slot
    near = [token for token in firm(lead[-1]) if not token.period]
    verb = tail[0].cues if tail and "nouns" in tail[0].cues else _governing(near)
    words = sentence[lead[-1][0].start : figure.start] if lead[-1] else ""
    if verb & _MOVES:
        claim.aspect, claim.falls = Aspect.CHANGE, "fall" in verb
    elif figure.quantity.unit == PERCENT and ("占" in words or sentence.startswith(" of ", figure.end)):
        claim.aspect = Aspect.SHARE
    else:
        claim.falls = words.rstrip("约为 ").endswith(("loss of", "loss was", "亏损"))
        is_aside = len(lead) > 1 and len(lead[-1]) == 1 and any(token.period for token in lead[-2][1:2])  # (2023: 5)
        compared = [token for token in near[-3:] if token.cues & {"comparing", "reaching"}]
        claim.is_baseline = (is_aside and sentence[lead[-2][0].start] in "(（") or any(
            "comparing" in token.cues for token in compared[-2:]
        )


def _governing(near: Clause) -> frozenset[str]:
    """The cues of the verb of change that a figure hangs on, or of the "to" or "from" that comes between."""
    for at, token in enumerate(reversed(near)):
        if token.cues & _MOVES or ("reaching" in token.cues and at == 0):
            return token.cues
        if "copulas" in token.cues and at:
            break
    return frozenset()


def _set_label(claim: Claim, earlier: Sequence[Claim], sentence: str) -> None:
    """The words that lead up to it, if they are linked to it or nothing names it afterwards; else the last name."""
    _, lead, tail = claim.slot
    before = name(_naming_clause(lead, sentence, is_first=not earlier), sentence)
    after = name(takewhile(lambda token: not token.period, tail), sentence)
    link = firm(lead[-1])[-1].cues if firm(lead[-1]) else frozenset[str]()
    last = earlier[-1] if earlier else Claim(claim.slot)
    if before.startswith("占"):
        claim.label = last.label + before
    elif before and (not after or link & (_MOVES | {"links", "mark"})):
        said = name((token for clause in lead for token in clause), sentence)
        alone = (not earlier or earlier[0].is_subject) and said == before
        claim.label, claim.is_subject = before, alone and not (after and "during" in tail[0].cues)
    elif after and not claim.is_baseline:
        # "Up 10% in constant currency" is still of the thing last named.
        claim.label = f"{last.label} {after}".strip() if link & (_MOVES | {"reaching"}) else after
        if not after.isascii():
            claim.label = name(lead[-1], sentence) + after
            claim.is_subject = claim.label == after and not earlier
    else:
        claim.label, claim.is_subject = last.label, last.is_subject


def _naming_clause(lead: list[Clause], sentence: str, is_first: bool) -> Clause:
    """The nearest clause with a name in it, with those that a list ties on: "selling, general and administrative"."""
    at = next((at for at in reversed(range(len(lead))) if not all(token.cues for token in lead[at])), None)
    if at is None or (not is_first and at < len(lead) - 1):
        return []
    tokens = lead[at]
    if not sentence.isascii() and not sentence[tokens[-1].start].isascii():
        return tokens
    for clause in reversed(lead[:at]):
        joint = sentence[tokens[0].start : tokens[0].end]
        if not clause or clause[-1].cues or not (joint == "and" or (joint == "," and len(firm(clause)) == 1)):
            break
        tokens = clause + tokens
    # "Revenue for 2023 rose" is named by what precedes the date.
    tokens = list(dropwhile(lambda token: bool(token.cues), tokens))
    return tokens[: next((at for at, token in enumerate(tokens) if token.period and tokens[at - 1].cues), None)]


def _set_periods(claims: list[Claim], dates: Sequence[Token], sentence: str, default: Period | None) -> None:
    listed = _longest_list(dates, sentence)
    if listed:
        alike: dict[tuple[str | None, Aspect], list[Claim]] = defaultdict(list)
        for claim in claims:
            alike[claim.slot.figure.quantity.unit, claim.aspect].append(claim)
        for group in alike.values():
            for claim, date in zip(group if len(group) % len(listed) == 0 else [], cycle(listed)):
                claim.period = date.period
    for claim in claims:
        if claim.period is None and (own := _own_date(claim, claim is claims[0])) and own not in listed:
            claim.period = own.period
    main = None if listed else _main_period(claims, dates) or default
    for claim in claims:
        if claim.period is None and not claim.is_baseline:
            claim.period = main


def _main_period(claims: Sequence[Claim], dates: Sequence[Token]) -> Period | None:
    if own := next((claim.period for claim in claims if claim.period and not claim.is_baseline), None):
        return own
    baselines = [claim.period for claim in claims if claim.period]
    free = {date.period for date in dates if "baseline" not in date.cues} - set(baselines)
    return free.pop() if len(free) == 1 else None


def _longest_list(dates: Sequence[Token], sentence: str) -> list[Token]:
    runs = [list(dates[:1])]
    for last, this in pairwise(dates):
        if sentence[last.end : this.start].replace("fiscal", "").strip(" ,，、") not in ("", "and", "和", "及"):
            runs.append([])
        runs[-1].append(this)
    longest = max(runs, key=len)
    return longest if len(longest) > 1 else []


def _own_date(claim: Claim, is_first: bool) -> Token | None:
    """The period that trails a figure ("$5 million in 2023"), or else one that leads up to it."""
    _, lead, tail = claim.slot
    words = firm(tail)
    trailing = [token for at, token in enumerate(words) if at == 0 or words[at - 1].cues & {"during", "reaching"}]
    clauses = lead if is_first else lead[-2:] if len(lead[-1]) == 1 else lead[-1:]
    # With no comma between two figures, a date there trails the first.
    shared = not is_first and len(lead) == 1 and bool(lead[0]) and "during" in lead[0][0].cues
    leading = [] if shared and claim.is_baseline else [token for clause in clauses for token in clause]
    found = (token for token in (*trailing, *reversed(leading)) if token.period)
    return next((token for token in found if claim.is_baseline or "baseline" not in token.cues), None)
