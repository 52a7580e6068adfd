"""The language model as writer: a view and its basis, in words around slots that code fills."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from tieout.agents.narrator import guard
from tieout.agents.narrator.sources import Slot, behind_results, listing, slots_for
from tieout.agents.writer.phrases import Phrases
from tieout.agents.writer.references import marks
from tieout.domain.answer import Answer, Claim, Status
from tieout.domain.document import Document
from tieout.domain.fact import Source
from tieout.domain.holdings import Holdings
from tieout.domain.question import Question
from tieout.finance.companies import split_name
from tieout.finance.vocabulary import load
from tieout.finance.words import fold
from tieout.inference.language import Model, Schema, Tier, one_of, record, several, words

__all__ = ["Narrative", "Slot", "behind_results", "narrate", "problems", "render", "slots_for"]

_OPENING = 6
_SLOT = re.compile(r"[-–\"“]*\{(\w{1,8})\}[\"”]?")  # A dash before a figure would read as its sign.
_CONFIDENCE = {"high": 0.9, "medium": 0.75, "low": 0.6}
_UNCERTAINTY = ("none", "partial", "conflicting", "indirect")


@dataclass(frozen=True)
class Sentence:
    text: str
    handles: tuple[str, ...]
    """Those it cites, with those of its slots."""


@dataclass(frozen=True)
class Narrative:
    sentences: tuple[Sentence, ...]
    """The view, and then its basis. None at all if the sources do not answer the question."""
    confidence: str
    uncertainty: str

    def quoted(self, slots: Mapping[str, Slot]) -> tuple[Source, ...]:
        cited = (slots[handle].source for sentence in self.sentences for handle in sentence.handles)
        return tuple(dict.fromkeys(source for source in cited if source))


def narrate(model: Model, question: Question, slots: Mapping[str, Slot], earlier: Sequence[str] = ()) -> Narrative:
    """`earlier` are the problems of the last attempt."""
    prompts = load("prompts")
    material = prompts["material"].format(evidence=listing(slots), question=question.text)
    material += prompts["again"].format(problems="\n".join(earlier)) if earlier else ""
    instructions = f"{prompts['writer']}{load('prose')[question.language]['language']}"
    schema, warmth = _schema(list(slots)), 0.4 if earlier else 0  # Or a second repair would only repeat the first.
    reply = model.ask("write", instructions, material, schema, tier=Tier.STRONG, max_tokens=700, temperature=warmth)
    said = [reply["view"], *reply["basis"]] if reply["view"]["text"].strip() else []
    sentences = (_sentence(each["text"], each["sources"], slots) for each in said if each["text"].strip())
    return Narrative(tuple(dict.fromkeys(sentences)), reply["confidence"], reply["uncertainty"])


def _schema(handles: list[str]) -> Schema:
    sentence = record(sources=several(one_of(*handles), 4), text=words(300))
    return record(
        view=sentence, basis=several(sentence, 4), confidence=one_of(*_CONFIDENCE), uncertainty=one_of(*_UNCERTAINTY)
    )


def _sentence(text: str, cited: list[str], slots: Mapping[str, Slot]) -> Sentence:
    """A source typed out in full is its slot. Part of one is not: it could be a figure cut from what it is of."""
    text = " ".join(text.split())
    for handle in cited:
        whole = slots[handle].text.rstrip(".。")
        text = re.sub(rf"{re.escape(whole)}[.。]?(?!\w)", f"{{{handle}}}", text) if whole else text
    return Sentence(text, tuple(dict.fromkeys([*cited, *_SLOT.findall(text)])))


def problems(
    narrative: Narrative, slots: Mapping[str, Slot], question: Question, shelf: Sequence[Document]
) -> Iterator[str]:
    """`shelf` tells which names are those of other companies."""
    documents = Holdings.of(shelf)
    for sentence in narrative.sentences:
        if not sentence.handles or not set(sentence.handles) <= set(slots):
            yield f"“{sentence.text}”: It must cite sources from the list, and no others."
            continue
        cited = [slots[handle] for handle in sentence.handles]
        own, sources = _SLOT.sub(" ", sentence.text), "\n".join(f"{slot.title}\n{slot.text}" for slot in cited)
        companies = {slot.company for slot in cited}
        names = _names(documents.about(*companies))
        compares = len({slot.title for slot in cited}) > 1
        found = [
            *guard.faults(own, f"{sources}\n{question.text}", names),
            *guard.ungrounded(own, "\n".join([sources, *names]), question.text, may_deny=compares),
        ]
        unnamed = guard.without(names, own)
        if guard.without(_names_within(unnamed, documents), unnamed) != unnamed:
            found.append("It names a company that its sources are not about.")
        # With two companies in a sentence, code could not tell which is said to have done what.
        if len(companies) > 1 and unnamed != fold(own):
            found.append("Give each company a sentence of its own.")
        yield from (f"“{sentence.text}”: {problem}" for problem in found)


def _names_within(text: str, documents: Holdings) -> set[str]:
    """The names that a text could hold: a shelf has too many to try them all."""
    filed, squeezed = documents.by(_by_opening), _squeezed(text)
    openings = {squeezed[at : at + length] for at in range(len(squeezed)) for length in range(1, _OPENING + 1)}
    return _names([document for opening in openings for document in filed.get(opening, ())])


def _by_opening(document: Document) -> set[str]:
    return {_squeezed(name)[:_OPENING] for name in _names([document])}


def _squeezed(text: str) -> str:
    return re.sub(r"[\s-]+", "", fold(text))


def _names(documents: Sequence[Document]) -> set[str]:
    names = {name for each in documents for name in (each.profile.company, *each.profile.aliases) if name}
    return {name for name in names | {split_name(name)[0] for name in names} if len(name) > 1 and not name.isdigit()}


def render(narrative: Narrative, slots: Mapping[str, Slot], plain: Answer, language: str) -> Answer:
    """The narrative, above the answer as code wrote it. That must cite all that the narrative `quoted`."""
    phrases, wording = Phrases(language), load("prose")[language]

    def cited(slot: Slot) -> tuple[int, ...]:
        place = slot.source and (slot.source.document_id, slot.text)
        return slot.citations or tuple(each.n for each in plain.citations if (each.document_id, each.quote) == place)

    def filled(slot: Slot) -> str:
        return phrases.say("excerpt", quote=slot.text, marks="").strip() if slot.source else slot.text

    claims = []
    for sentence in narrative.sentences:
        text = _SLOT.sub(lambda match: filled(slots[match[1]]), sentence.text)
        citations = tuple(dict.fromkeys(n for handle in sentence.handles for n in cited(slots[handle])))
        claims.append(Claim(f"{text} {marks(citations)}", citations, confidence=_CONFIDENCE[narrative.confidence]))
    view, *basis = (claim.text for claim in claims)
    lines = [view, *([wording["basis"], *basis] if basis else [])]
    confidence, uncertainty = wording["confidence"][narrative.confidence], wording["uncertainty"][narrative.uncertainty]
    lines.append(wording["by_model"].format(confidence=confidence, uncertainty=uncertainty))

    shown = {n for each in narrative.sentences for handle in _SLOT.findall(each.text) for n in cited(slots[handle])}
    repeated = {claim.text for claim in plain.claims if not claim.value and shown.issuperset(claim.citations)}
    kept = [claim for claim in plain.claims if claim.text not in repeated]
    repeated |= {phrases.say("excerpts")} if all(claim.value for claim in kept) else set()
    lines += [line for line in plain.text.splitlines() if line not in repeated]
    return replace(plain, status=Status.ANSWERED, text="\n".join(lines), claims=(*claims, *kept))
