from tieout.domain.query import Query


def needs_deliberation(query: Query) -> bool:
    return False
