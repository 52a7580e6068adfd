"""The portfolio risk re-check: its data, risk, compliance and report agents."""

from tieout.agents.risk.names import plain, words
from tieout.domain.query import Query


def asks_for_recheck(query: Query) -> bool:
    text = plain(query.text)

    def says(*kinds: str) -> bool:
        return any(words(kind).search(text) for kind in kinds)

    if not says("portfolio", "holdings") or says("filing"):
        return False
    return says("recheck") or (says("check") and says("risk") and not query.entities)
