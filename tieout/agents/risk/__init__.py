"""The portfolio risk re-check: its data, risk, compliance and report agents."""

from tieout.agents.risk import positions
from tieout.agents.risk.names import mentions, plain, short_key, words
from tieout.agents.risk.sheets import spreadsheets
from tieout.domain.question import Question
from tieout.store import Shelf


def asks_for_recheck(question: Question, shelf: Shelf | None = None) -> bool:
    """With a `shelf`, the name of a portfolio on it does as well as the word."""
    text = plain(question.text)

    def says(*kinds: str) -> bool:
        return any(words(kind).search(text) for kind in kinds)

    if says("filing") or not (says("recheck") or (says("check") and says("risk"))):
        return False
    if says("portfolio", "holdings") and (says("recheck") or not question.entities):
        return True
    known = positions.portfolios(spreadsheets(shelf)) if shelf else {}
    companies = [plain(name) for name in question.entities]
    return any(
        mentions(text, short_key(key)) and not any(mentions(name, key) for name in companies) for key in known if key
    )
