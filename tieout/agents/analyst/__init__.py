from tieout.domain.plan import Conversation
from tieout.domain.query import Query
from tieout.store import Shelf


def concerns_datasets(query: Query, shelf: Shelf, conversation: Conversation | None) -> bool:
    return False
