"""The one arbiter: rules that pass a draft, send it to a person, or discard it."""

from enum import StrEnum
from typing import NamedTuple

from tieout.activities.step import Receipt
from tieout.domain.reports import Clearance

LEAST_CONFIDENCE = 0.6
MOST_REJECTIONS = 2


class Action(StrEnum):
    PASS = "pass"
    PERSON = "person"
    ROLL_BACK = "roll_back"


class Ruling(NamedTuple):
    action: Action
    reason: str = ""


def arbitrate(checked: Receipt, compliance: Receipt, earlier: tuple[str, ...]) -> Ruling:
    """`earlier` holds the reasons for which this request's drafts have been rolled back."""
    unsure = checked.confidence < LEAST_CONFIDENCE
    if unsure and not checked.says("failed") and not earlier:
        return Ruling(Action.ROLL_BACK, "low_confidence")
    if unsure or checked.says("failed"):
        last = earlier.count("rejected") + 1 >= MOST_REJECTIONS
        return Ruling(Action.PERSON, "rejected_twice") if last else Ruling(Action.ROLL_BACK, "rejected")
    if compliance.says(Clearance.VETO):
        return Ruling(Action.PERSON, "compliance_veto")
    if checked.says("unopenable"):
        return Ruling(Action.PERSON, "evidence_unopenable")
    if checked.says("hold"):
        return Ruling(Action.PERSON, "needs_approval")
    return Ruling(Action.PASS)
