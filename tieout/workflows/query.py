"""A query over companies. Its first screen of a large workspace binds a figure for each, so a stage may be long."""

from tieout.activities.querying import check_table, fill_table, retrieve_rows, write_table
from tieout.workflows.flow import Brief, Drafted


async def query(brief: Brief) -> Drafted:
    supervision = brief.supervision
    seconds = supervision.budget.time_to_live
    rows = await supervision.ask(retrieve_rows, brief.routing, seconds=seconds)
    *_, checked = await supervision.relay((fill_table, write_table, check_table), rows, seconds=seconds)
    return Drafted(rows, checked)
