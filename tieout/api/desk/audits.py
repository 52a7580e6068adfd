"""Looking back at how an answer came about."""

from dataclasses import replace
from typing import TypeVar

import msgspec

from tieout.agents import audit
from tieout.agents.risk import check as risk_check
from tieout.api.desk.questions import Questions
from tieout.domain.access import Scope
from tieout.domain.analysis import Analysis
from tieout.domain.errors import NotFound
from tieout.domain.message import Message, lineage
from tieout.domain.portfolio import Assessment
from tieout.domain.question import Question
from tieout.domain.reports import Replay
from tieout.store import Shelf
from tieout.store.ledger import Entry

T = TypeVar("T")


class Audits(Questions):
    def replay(self, question_id: str) -> Replay:
        entry, behind = self.entry(question_id), self._behind(question_id)
        answer, shelf = entry.answer, self._as_it_was(entry)
        differences = list(audit.differences(answer, shelf))
        if analysis := _nearest(behind, Analysis):
            differences += audit.analysis_differences(analysis, shelf, self.desk.sandbox)
        if _nearest(behind, Assessment) and (query := _nearest(behind, Question)) and not differences:
            differences += risk_check.differences(
                answer, query, shelf, (answer.as_of or entry.request.accepted_at).date()
            )
        return Replay(question_id, sum(claim.value is not None for claim in answer.claims), tuple(differences))

    def output(self, question_id: str) -> str:
        """All that generated code printed, beyond what its answer shows."""
        analysis = _nearest(self._behind(question_id), Analysis)
        if analysis is None or not analysis.scripts:
            raise NotFound("No generated code is behind this answer. Its trace shows what is.")
        return "\n".join(script.output + script.rest for script in analysis.scripts)

    def _as_it_was(self, entry: Entry) -> Shelf:
        request, cited = entry.request, [citation.document_id for citation in entry.answer.citations]
        as_of, kept = request.scope.as_of or request.accepted_at, replace(request.scope, withdrawn_too=True)
        then = (
            d.id
            for d in self.workspace.shelf(kept).documents
            if d.uploaded_at <= request.accepted_at and d.published_at <= as_of
        )
        return self.workspace.shelf(Scope(request.scope.pin, document_ids=(*cited, *then), withdrawn_too=True))

    def _behind(self, question_id: str) -> list[Message]:
        messages = {message.id: message for message in self.trace(question_id)}
        return lineage(messages, (message.id for message in messages.values() if "released" in message.signals))


def _nearest(messages: list[Message], kind: type[T]) -> T | None:
    payload = next((message.payload for message in messages if message.type == kind.__name__), None)
    return None if payload is None else msgspec.convert(payload, kind)
