"""Trying a named version of the rules, prompts and models on a share of the conversations.

A version is a set of workers started under that name, with vocabulary and model settings of their own.
"""

import random
from dataclasses import replace

from tieout.api.desk.counter import Counter
from tieout.api.desk.questions import Questions
from tieout.domain.access import Role
from tieout.domain.answer import Answer, Status
from tieout.domain.errors import Conflict
from tieout.domain.reports import Change, Trial
from tieout.domain.request import Rollout
from tieout.store.ledger import Entry

_SAMPLED_FROM = 2_000


class Rollouts(Counter):
    def current(self) -> Rollout:
        self.require(Role.ADMIN)
        return self.workspace.policy().rollout

    async def set(self, rollout: Rollout) -> Rollout:
        self.require(Role.ADMIN)
        if rollout.percent:
            await self._check_served(rollout.version)
        self.workspace.set_policy(replace(self.workspace.policy(), rollout=rollout))
        return rollout

    async def trial(self, version: str, sample: int) -> Trial:
        """Asks past questions of the version again, each in its own scope and as of its own time."""
        self.require(Role.ADMIN)
        await self._check_served(version)
        recent = self.workspace.ledger.entries(limit=_SAMPLED_FROM)
        past = [
            each
            for each in recent
            if each.answer.status.is_final and not each.request.trial and each.request.version != version
        ]
        changes, sampled = [], random.sample(past, min(sample, len(past)))
        for entry in sampled:
            again = await self._ask_again(entry, version)
            if _gist(again) != _gist(entry.answer):
                changes.append(Change(entry.answer, again))
        return Trial(version, len(sampled), tuple(changes))

    async def _ask_again(self, entry: Entry, version: str) -> Answer:
        questions, conversation = Questions(self.desk, self.caller), None
        for request in (*self.workspace.ledger.earlier_turns(entry.request), entry.request):
            answer = await questions.retry(request, conversation, version)
            conversation = answer.conversation_id
            if answer.status is Status.PENDING_REVIEW:  # A trial is nothing for reviewers.
                await questions.cancel(answer.id, wait=10)
        return answer

    async def _check_served(self, version: str) -> None:
        if not await self.desk.workflows.has_workers(version):
            raise Conflict(f"No worker serves the version “{version}”. Start one with `tieout worker --version`.")


def _gist(answer: Answer) -> object:
    cited = {(citation.document_id, citation.page) for citation in answer.citations}
    return answer.status, [claim.value for claim in answer.claims], answer.spans, cited
