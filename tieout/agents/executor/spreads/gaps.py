"""Why a spread, or one of its cells, is empty."""

from dataclasses import dataclass

from tieout.domain.errors import NotFound
from tieout.domain.fact import Fact, Footing
from tieout.domain.plan import Gap, Reason
from tieout.finance.vocabulary import load


@dataclass(frozen=True)
class Gaps:
    language: str

    def say(self, reason: str, **slots: object) -> str:
        return str(load("spreads")["reasons"][self.language][reason]).format(**slots)

    def of_spread(self, reason: str, **slots: object) -> NotFound:
        return NotFound(self.say(reason, **slots))

    def of_cell(self, reason: str, **slots: object) -> Gap:
        return Gap(Reason.DECLINED, self.say(reason, **slots))

    def of_unsound(self, fact: Fact) -> Gap:
        return self.of_cell("broken") if fact.footing is Footing.BROKEN else Gap(Reason(fact.doubt or Reason.SCALE))
