"""The last word on whether a draft may go out. It trusts the ledger alone, since anyone may have spoken to Temporal."""

from collections.abc import Sequence

from tieout.domain.answer import Answer
from tieout.domain.message import Message, lineage
from tieout.domain.question import Route
from tieout.domain.reports import Checked, Clearance, Compliance, Decision

_CANNED = (Route.REFUSE, Route.CHAT, Route.CLARIFY)


def may_release(answer: Answer, history: Sequence[Message], was_held: bool) -> bool:
    """`history` is what the publication derives from, the nearest first, and `answer` its nearest draft."""
    by_id = {message.id: message for message in history}
    draft = _nearest_draft(history)

    def reports(kind: type[Checked | Compliance | Decision]) -> list[Message]:
        of_kind = (each for each in history if each.type == kind.__name__ and each.payload is not None)
        return [each for each in of_kind if _nearest_draft(lineage(by_id, [each.id])) is draft]

    if answer.route in _CANNED and not (answer.citations or answer.claims or was_held):
        return True
    checks, clearances = reports(Checked), reports(Compliance)
    if not (checks and clearances) or any("failed" in each.signals for each in checks):
        return False
    needs_person = was_held or any(each.signals for each in checks)
    if needs_person or any(Clearance.VETO in each.signals for each in clearances):
        return any(each.signals == ("approve",) for each in reports(Decision))
    return True


def _nearest_draft(messages: Sequence[Message]) -> Message | None:
    return next((each for each in messages if each.type == Answer.__name__ and each.payload is not None), None)
