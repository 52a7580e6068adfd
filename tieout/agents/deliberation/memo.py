"""The decision memo: the outcome, each view, the dissent, and the cited evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tieout.agents import research
from tieout.agents.deliberation.triage import WORDS
from tieout.agents.writer.phrases import Phrases
from tieout.agents.writer.references import marks
from tieout.domain.answer import Answer, Claim, Status
from tieout.domain.deliberation import Opinion, Panel, Point, Tally
from tieout.domain.plan import Outcome
from tieout.domain.question import Question
from tieout.domain.research import Research
from tieout.store import Shelf

Cited = Mapping[str, Sequence[Claim]]
"""Each persona's evidence, as the memo states it."""


def outcomes_in(panel: Panel, found: Sequence[Research]) -> list[Outcome]:
    by_persona = {each.persona: each.outcomes for each in found}
    return list(dict.fromkeys(outcome for seat in panel.seats for outcome in by_persona.get(seat.persona, ())))


def write(
    blank: Answer, question: Question, panel: Panel, found: Sequence[Research], tally: Tally | None, shelf: Shelf
) -> Answer:
    say, outcomes = WORDS[question.language], outcomes_in(panel, found)
    if not outcomes:
        return replace(blank, status=Status.NOT_FOUND, text=say["nothing"])
    writer = research.writer_for(question, outcomes, shelf)
    stated = {outcome: research.state(outcome, writer) for outcome in outcomes}
    cited = {each.persona or "": [stated[outcome][0] for outcome in each.outcomes] for each in found}
    opening, sections = [say["unheard"]], {}
    if tally and tally.opinions:
        opening, sections = _outcome(panel, tally, writer.phrases, say), _debate(panel, tally, cited, question.language)
    sections["evidence"] = [f"- {line}" for _, line in stated.values()]
    sections["precedents"] = [
        say["precedent"].format(on=p.on, question=p.question, choice=p.choice) for p in panel.precedents
    ]
    body = [f"\n{say['headings'][name]}\n" + "\n".join(lines) for name, lines in sections.items() if lines]
    return replace(
        blank,
        status=Status.ANSWERED,
        text="\n".join([*opening, *body, "", writer.references.line()]),
        spans=(panel.options[tally.leader],) if tally and not tally.unmet else None,
        claims=tuple(claim for claim, _ in stated.values()),
        citations=writer.references.citations,
    )


def _outcome(panel: Panel, tally: Tally, phrases: Phrases, say: Mapping[str, Any]) -> list[str]:
    unmet = phrases.listed([say["unmet"][name] for name in tally.unmet], "and")
    rounds = phrases.listed([say["rounds"][each] for each in tally.rounds])
    return [
        say["undecided"].format(unmet=unmet)
        if unmet
        else say["decided"].format(choice=panel.options[tally.leader].rstrip(".")),
        say["agreement"].format(agreement=tally.agreement, needed=panel.agreement_needed, rounds=rounds),
        say["by_model"],
    ]


def _debate(panel: Panel, tally: Tally, cited: Cited, language: str) -> dict[str, list[str]]:
    say = WORDS[language]

    def line(kind: str, opinion: Opinion, point: Point) -> str:
        numbers = (number for at in point.evidence for number in cited[opinion.persona][at].citations)
        name, choice = WORDS["personas"][opinion.persona][language], panel.options[opinion.ranking[0]].rstrip(".")
        return " ".join(say[kind].format(name=name, choice=choice, text=point.text, marks=marks(numbers)).split())

    agreeing = [each for each in tally.opinions if each.ranking[0] == tally.leader]
    heard = {each.persona for each in tally.opinions}
    absent = [WORDS["personas"][seat.persona][language] for seat in panel.seats if seat.persona not in heard]
    ranked = sorted(zip(panel.options, tally.scores, strict=True), key=lambda pair: -pair[1])
    return {
        "ranking": [say["score"].format(option=option, score=score) for option, score in ranked],
        "views": [line("view", each, each.reason) for each in agreeing]
        + [say["absent"].format(name=name) for name in absent],
        "dissent": [line("view", each, each.reason) for each in tally.opinions if each not in agreeing]
        + [line("objection", each, each.objection) for each in agreeing if each.objection.evidence],
    }
