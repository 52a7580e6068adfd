from tieout.domain.query import Query


def asks_for_recheck(query: Query) -> bool:
    return False
