"""How activities are retried, and how workflows are found in the Temporal UI."""

from datetime import timedelta

from temporalio.common import RetryPolicy, SearchAttributeKey

# Long enough to sit out a database that is away for two minutes. A fault that is no outage gives up after three tries.
PATIENT = RetryPolicy(timedelta(milliseconds=100), maximum_interval=timedelta(seconds=10), maximum_attempts=20)
BRIEF = RetryPolicy(timedelta(milliseconds=500), maximum_attempts=4)
HEARTBEAT = timedelta(seconds=10)

WORKSPACE = SearchAttributeKey.for_keyword("TieoutWorkspace")
ROUTE = SearchAttributeKey.for_keyword("TieoutRoute")
STATUS = SearchAttributeKey.for_keyword("TieoutStatus")


def task_queue(installation: str, version: str, queue: str) -> str:
    return f"{installation}/{version}/{queue}"


def sibling_queue(own: str, queue: str) -> str:
    return f"{own.rpartition('/')[0]}/{queue}"
