"""Which candidates answer a training question. The sets give values, not cells, so programs are found by value."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from eval.accuracy.cases import CONVENTIONS, Case, Conventions
from eval.accuracy.scoring import RIGHT, is_gold, score
from eval.ranker.dialogues import NOW, PAGES, Dialogue
from eval.ranker.generate import Question
from tieout.agents.planner import rules
from tieout.agents.planner.ranker.builder import SELECTIONS, Candidate
from tieout.agents.planner.ranker.candidates import Enumerator
from tieout.agents.planner.ranker.matching import Match
from tieout.agents.planner.ranker.scene import Scene
from tieout.agents.planner.ranker.tasks import spans_of
from tieout.agents.understanding import understand
from tieout.domain.plan import Conversation, Result

_NUMBER = re.compile(r"(?<![\dx.])\d[\d,]*(?:\.\d+)?")


class Gold:
    def __init__(self, question: Question, source: str) -> None:
        stated = {
            name: question[name] for name in ("kind", "answer", "value", "scale") if question.get(name) is not None
        }
        self.case = Case(
            "",
            question["question"],
            conventions=CONVENTIONS.get("finqa" if source == PAGES else source, Conventions()),
            **stated,
        )
        places = 4 if not self.case.conventions.scaled else self.case.conventions.least_decimals
        self.unscaled = replace(self.case, scale="", conventions=Conventions(scaled=False, least_decimals=places))
        worked_out = question.get("answer_type") != "count" and question.get("derivation")
        self.inputs = {Decimal(number.replace(",", "")) for number in _NUMBER.findall(worked_out or "")}

    def verdict(self, candidate: Candidate, case: Case | None = None) -> str:
        """As the evaluation of the whole product would score it."""
        figures = candidate.parts if candidate.op == "each" else () if candidate.op in SELECTIONS else (candidate,)
        values = [{"amount": each.quantity.amount, "unit": each.quantity.unit} for each in figures]
        answer = {
            "status": "answered",
            "claims": [{"value": value} for value in values],
            "value": values[0] if len(values) == 1 else None,
            "spans": None if values else spans_of(candidate),
            "citations": [],
            "text": "",
        }
        return score(case or self.case, answer, {})

    def fits(self, candidate: Candidate) -> bool:
        """Whether it is the program meant. A scale that was misread, or a lucky hit, does not count either way."""
        if self.case.kind == "number":
            value = {"amount": candidate.quantity.amount, "unit": candidate.quantity.unit}
            same = candidate.op not in SELECTIONS and is_gold(value, self.case.value, self.unscaled)
            return same and (len(candidate.matches) == 1 or not self.inputs or all(map(self.names, candidate.matches)))
        if candidate.op not in SELECTIONS or self.case.kind == "unanswerable":
            return False
        whole = candidate.op != "each" or len(candidate.parts) == len(self.case.answer)
        return whole and self.verdict(candidate, self.unscaled) == RIGHT

    def names(self, match: Match) -> bool:
        printed = abs(match.fact.quantity.printed)
        return bool({printed, printed / 100} & self.inputs) or (not self.inputs and self._is_value(printed))

    def _is_value(self, printed: Decimal) -> bool:
        return self.case.value is not None and printed == abs(Decimal(self.case.value))


@dataclass(frozen=True)
class Example:
    dialogue: Dialogue
    gold: Gold
    scene: Scene
    meant: Candidate | None
    """The likeliest program with the right value, if a wide search finds one."""

    @property
    def weight(self) -> float:
        """Generated questions are much alike. Their near misses alone teach the ranker to decline."""
        return 0.45 if self.dialogue.is_generated and self.gold.case.kind != "unanswerable" else 1


def scene_of(dialogue: Dialogue, worded: Question, conversation: Conversation | None) -> Scene:
    question = understand(worded["question"], dialogue.evidence.documents, {}, NOW, conversation, are_chosen=True)
    return Scene(question, dialogue.evidence, conversation, rules.plan(question, dialogue.evidence, conversation))


def after(scene: Scene, given: Candidate | None) -> Conversation:
    results = scene.conversation.results if scene.conversation else ()
    new = (Result(given.program, given.quantity),) if given and given.op not in SELECTIONS else ()
    return Conversation(scene.question, results + new, answered=bool(new))


def label(dialogue: Dialogue, declined: Container[int] = ()) -> Iterator[Example]:
    """Each turn follows the right answers to the turns before it, save for those `declined`."""
    conversation = None
    for turn, question in enumerate(dialogue.turns):
        scene, gold = scene_of(dialogue, question, conversation), Gold(question, dialogue.source)
        meant = _search(scene, gold) if scene.matches and gold.case.kind != "unanswerable" else None
        yield Example(dialogue, gold, scene, meant)
        conversation = after(scene, None if turn in declined else meant)


def _search(scene: Scene, gold: Gold) -> Candidate | None:
    recent = {match for each in scene.earlier for match in each.matches}
    hints = (3 * gold.names(match) + (match in recent) + scene.carried_over(match) / 2 for match in scene.shortlist)
    scene.rank([match.guess + hint for match, hint in zip(scene.shortlist, hints, strict=True)])
    for breadth in (1, 3) if gold.case.kind == "number" and not gold.inputs else (1,):
        if fitting := list(filter(gold.fits, Enumerator(scene, breadth).candidates())):
            return max(fitting, key=lambda each: each.relevance - len(each.matches) / 100)
    return None
