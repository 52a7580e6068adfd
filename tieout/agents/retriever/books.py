"""One question is answered from one set of books: the one that it names, or else the primary."""

from collections.abc import Iterable

from tieout.domain.fact import Fact
from tieout.domain.question import Question


def on_books_asked(question: Question, found: Iterable[Fact]) -> list[Fact]:
    standard, currency = question.basis.standard, question.currency
    facts = [fact for fact in found if standard in (None, fact.basis.standard)]
    in_it = [fact for fact in facts if currency and fact.statement and fact.quantity.unit == currency]
    translated = {fact.source.document_id for fact in in_it if fact.basis.secondary}
    translated -= {fact.source.document_id for fact in in_it if not fact.basis.secondary}
    is_plain = bool(question.metrics) and not question.unexplained

    def is_wanted(fact: Fact) -> bool:
        is_translated = fact.source.document_id in translated
        if currency and fact.quantity.is_money and (is_translated or is_plain) and fact.quantity.unit != currency:
            return False
        return not fact.basis.secondary or bool(standard) or is_translated

    wanted = [fact for fact in facts if is_wanted(fact)]
    # Under the standard asked for there may still be two currencies.
    return wanted if currency or not standard else _in_one_currency(wanted)


def _in_one_currency(facts: list[Fact]) -> list[Fact]:
    primary = {fact.source.document_id for fact in facts if fact.statement and not fact.basis.secondary}
    return [fact for fact in facts if not (fact.basis.secondary and fact.source.document_id in primary)]
