"""One persona's evidence and opinion. It hears of the others only through the tally of an earlier round."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from string import ascii_uppercase as LETTERS
from typing import Any

from tieout.agents import research
from tieout.agents.deliberation.panel import MOST_COMPANIES
from tieout.agents.deliberation.triage import WORDS
from tieout.agents.narrator import guard
from tieout.domain.deliberation import Opinion, Panel, Point, Round, Seat, Tally
from tieout.domain.question import Question
from tieout.domain.research import Research
from tieout.finance import metrics
from tieout.inference.language import Model, Schema, Tier, one_of, record, several, words
from tieout.search import Index
from tieout.store import Shelf

_PROMPTS = WORDS["prompts"]
_CONVICTION = {"low": 0.5, "medium": 0.75, "high": 1.0}
_MARKS = re.compile(r" ?\[\d+\]")
_MOST_CITED = 3


def gather(persona: str, question: Question, shelf: Shelf, index: Index, now: datetime) -> Research:
    role, language = WORDS["personas"][persona], question.language
    asked = [WORDS[language]["figure"].format(name=metrics.name(each, language)) for each in role.get("figures", ())]
    asked += [WORDS[language]["growth"].format(name=metrics.name(each, language)) for each in role.get("growth", ())]
    outcomes = []
    for company in question.entities[:MOST_COMPANIES]:
        own = next(each.profile.language for each in shelf.documents if each.profile.company == company)
        outcomes += research.look_up(company, asked, shelf, index, now)
        outcomes += research.quote(company, role.get("topics", {}).get(own, ()), shelf, index, now)
    return Research(tuple(outcomes), persona)


def as_lines(found: Research, question: Question, shelf: Shelf) -> list[str]:
    writer = research.writer_for(question, found.outcomes, shelf)
    return [_MARKS.sub("", research.state(outcome, writer)[1]) for outcome in found.outcomes]


def opine(
    model: Model,
    question: Question,
    panel: Panel,
    seat: Seat,
    evidence: Mapping[str, Sequence[str]],
    stage: Round,
    last: Tally | None,
) -> Opinion:
    role = WORDS["personas"][seat.persona]
    own = {f"E{number}": line for number, line in enumerate(evidence[seat.persona], 1)}
    letters = LETTERS[: len(panel.options)]
    layer = _PROMPTS["role"].format(name=role["en"], brief=role["brief"], upheld=seat.upheld, sat=seat.sat)
    instructions = _PROMPTS["base"] + layer + _PROMPTS[stage] + WORDS[question.language]["language"]
    material = [
        _task(question, panel),
        _PROMPTS["evidence"].format(lines="\n".join(f"{k}: {v}" for k, v in own.items())),
    ]
    material += [_views(last, evidence)] if last else []
    reply = model.ask("deliberate", instructions, "\n\n".join(material), _schema(list(own), letters), tier=Tier.STRONG)
    ranking = [letters.index(letter) for letter in dict.fromkeys(reply["ranking"])]
    left_out = [option for option in range(len(letters)) if option not in ranking]
    reason, objection = (_point(reply[name], list(own), question) for name in ("reason", "objection"))
    ranking += left_out if len(left_out) == 1 else []
    return Opinion(seat.persona, stage, tuple(ranking), _CONVICTION[reply["conviction"]], reason, objection)


def _task(question: Question, panel: Panel) -> str:
    options = "\n".join(f"{letter}: {option}" for letter, option in zip(LETTERS, panel.options, strict=False))
    earlier = "\n".join(f"{each.on}: {each.question} -> {each.choice}" for each in panel.precedents)
    task: str = _PROMPTS["task"].format(question=question.text, options=options)
    return f"{task}\n{_PROMPTS['precedents'].format(lines=earlier)}" if earlier else task


def _views(last: Tally, evidence: Mapping[str, Sequence[str]]) -> str:
    lines = [
        " ".join(
            [
                f"{each.persona} ranked {', '.join(LETTERS[option] for option in each.ranking)}. {each.reason.text}",
                *(evidence[each.persona][at] for at in each.reason.evidence),
            ]
        )
        for each in last.opinions
    ]
    return str(_PROMPTS["views"].format(leader=LETTERS[last.leader], lines="\n".join(lines)))


def _schema(handles: list[str], letters: str) -> Schema:
    point = record(evidence=several(one_of(*handles), _MOST_CITED), text=words(240))
    ranking = several(one_of(*letters), len(letters))
    return record(reason=point, objection=point, ranking=ranking, conviction=one_of(*_CONVICTION))


def _point(said: Mapping[str, Any], handles: list[str], question: Question) -> Point:
    """Words that cite nothing are not kept either."""
    text, cited = " ".join(said["text"].split()), tuple(map(handles.index, dict.fromkeys(said["evidence"])))
    return Point(text if cited and not guard.faults(text, "", question.entities) else "", cited)
