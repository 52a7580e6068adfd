"""Whether one answer is right, wrong or an abstention. A figure is right only to the last digit, and in scale."""

import re
from decimal import Decimal, InvalidOperation

from eval.accuracy.cases import SCALES, Case
from tieout.finance.words import terms

RIGHT, WRONG, ABSTAINED = "right", "wrong", "abstained"


def score(case: Case, answer: dict, files: dict[str, str]) -> str:
    """`answer` is as the API gives it; `files` maps document ids to file names."""
    values = [claim["value"] for claim in answer["claims"] if claim["value"]]
    asserts = answer["status"] == "answered" and bool(values or answer["spans"])
    if case.kind == "unanswerable" or case.status in ("clarify", "refused"):
        return WRONG if asserts else RIGHT if case.status in (None, answer["status"]) else ABSTAINED
    if case.kind == "number":
        if not asserts:
            return ABSTAINED
        if answer["value"]:
            return RIGHT if is_gold(answer["value"], case.value, case) else WRONG
        if answer["spans"] and _same_spans(answer["spans"], [case.value]):
            return RIGHT
        # The figure among others is no wrong statement, but it is not the one figure that was asked for.
        return ABSTAINED if any(is_gold(value, case.value, case) for value in values) else WRONG
    gold = [str(item) for item in (case.answer if isinstance(case.answer, list) else [case.answer])]
    if case.kind != "text" and asserts:
        if answer["spans"]:
            return RIGHT if _same_spans(answer["spans"], gold) else WRONG
        if all(map(_number, gold)):
            return RIGHT if all(any(is_gold(v, _number(g), case) for v in values) for g in gold) else WRONG
    if case.gold_pages & cited_pages(answer, files) or (not case.pages and _holds(answer["text"], gold)):
        return RIGHT
    return WRONG if asserts else ABSTAINED


def cited_pages(answer: dict, files: dict[str, str]) -> set[tuple[str, int]]:
    """Those cited only for an offer do not count: an offer is no answer."""
    offered = {offer["citation"]["n"] for offer in answer["offers"]}
    offered -= {number for claim in answer["claims"] for number in claim["citations"]}
    return {(files.get(each["document_id"]), each["page"]) for each in answer["citations"] if each["n"] not in offered}


def is_offered(case: Case, answer: dict) -> bool:
    """An offer is as printed, so an outflow may be in brackets."""
    golds = (case.value, f"{-Decimal(case.value):f}") if case.kind == "number" else ()
    return any(is_gold(offer["value"], gold, case) for offer in answer["offers"] for gold in golds)


def is_gold(value: dict, gold: str, case: Case) -> bool:
    conventions, wanted, amount = case.conventions, Decimal(gold), Decimal(value["amount"])
    places = -(wanted.normalize() if conventions.padded else wanted).as_tuple().exponent
    tolerance = Decimal(5).scaleb(-max(places, conventions.least_decimals) - 1) * Decimal("1.000001")
    if value["unit"] == "%":
        shifts = [0] if case.scale == "percent" else [] if case.scale else [2] if conventions.scaled else [0, 2]
    elif not conventions.scaled:
        shifts = [0, 3, 6, 9] + ([-2] if value["unit"] is None else [])
    else:
        shifts = [SCALES[case.scale]] if case.scale != "percent" else [-2] if value["unit"] is None else []
    # A scale that makes the figure vanish in the rounding proves nothing.
    return any(abs(amount.scaleb(-shift) - wanted) <= tolerance and (wanted or shift == shifts[0]) for shift in shifts)


def _number(text: str) -> str | None:
    bare = re.sub(r"[$,%\s]", "", text)
    try:
        return str(Decimal(f"-{bare[1:-1]}" if bare.startswith("(") else bare))
    except InvalidOperation:
        return None


def _same_spans(given: list[str], gold: list[str]) -> bool:
    def alike(one: str, other: str) -> bool:
        a, b = (set(terms(re.sub(r"^FY", "", text))) for text in (one, other))
        return bool(a and b) and (a <= b or b <= a)

    return all(any(alike(g, s) for s in given) for g in gold) and all(any(alike(g, s) for g in gold) for s in given)


def _holds(text: str, gold: list[str]) -> bool:
    wanted = set(terms(" ".join(gold)))
    return bool(wanted) and len(wanted & set(terms(text))) >= 0.8 * len(wanted)
