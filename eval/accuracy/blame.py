"""Which stage a miss comes from: the first one at which what the answer needed was no longer there."""

import re
from decimal import Decimal

from eval.accuracy.cases import Case
from eval.accuracy.scoring import is_gold
from tieout.store import Shelf

_NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")


def blame(case: Case, answer: dict, trace: list[dict], shelf: Shelf) -> str:
    payloads = {
        kind: [each["payload"] for each in trace if each["type"] == kind] for kind in ("Found", "Worked", "Checked")
    }
    if not payloads["Found"] or case.status:
        return "routing"
    if case.kind == "unanswerable":
        return "planning"
    documents = [document for document in shelf.documents if document.filename in case.documents]
    found = payloads["Found"][0]
    if case.kind == "number":
        needed = _needed(case)
        if not needed <= _printed(fact for document in documents for fact in shelf.all_facts(document)):
            return "reading"
        if not needed <= _printed(shelf.facts(found["facts"])):
            return "retrieval"
    elif case.gold_pages:
        passages = shelf.passages(map(tuple, found["passages"]))
        if not case.gold_pages & {(shelf.document(each.document_id).filename, each.page) for each in passages}:
            return "retrieval"
    if any(outcome["error"] for worked in payloads["Worked"] for outcome in worked["outcomes"]):
        return "calculation"
    among_others = case.value and any(c["value"] and is_gold(c["value"], case.value, case) for c in answer["claims"])
    if among_others or any(checked["failed"] for checked in payloads["Checked"]):
        return "writing"
    return "routing" if case.kind == "number" and answer["route"] == "passage" else "planning"


def _needed(case: Case) -> set[Decimal]:
    """The printed figures that the gold rests on, where the set says."""
    stated = " ".join(str(item.get("printed", "")) for item in case.evidence) or case.derivation or ""
    figures = {Decimal(text.replace(",", "")) for text in _NUMBER.findall(stated)}
    return {figure for figure in figures if figure > 12 and figure not in (100, 365) and not 1990 <= figure <= 2040}


def _printed(facts) -> set[Decimal]:
    return {abs(fact.quantity.printed) for fact in facts}
