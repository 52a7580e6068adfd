"""Screens, rankings and series in words: each answer is held against what its gold query gives."""

import json
from collections import Counter
from pathlib import Path

import click
import msgspec

from eval.accuracy.cases import read_lines
from eval.accuracy.scoring import ABSTAINED, RIGHT, WRONG
from eval.parser.meaning import is_same
from eval.server import Server
from tieout.client import Client
from tieout.domain.answer import Answer, Status
from tieout.domain.query import QuerySpec


def verdict(client: Client, case: dict) -> str:
    """Where the gold is no query, any figure or list is wrong."""
    conversation = None
    for text in (*case["history"], case["question"]):
        answer = client.ask(text, conversation_id=conversation)
        conversation = answer.conversation_id
    claims = answer.status is Status.ANSWERED and bool(answer.table or answer.value or answer.spans)
    if case["query"] is None:
        return WRONG if claims else RIGHT
    gold = client.query(case["query"])
    was_run = answer.query and answer.status in (Status.ANSWERED, Status.NOT_FOUND)
    if was_run and answer.table and is_same(answer.query, msgspec.convert(case["query"], QuerySpec)):
        return RIGHT
    return ABSTAINED if not claims else RIGHT if _gives(answer, gold) else WRONG


def _gives(answer: Answer, gold: Answer) -> bool:
    """The same companies, in the same order if there is one, and every figure. An empty result proves nothing."""
    if gold.value:
        return answer.value == gold.value
    if not (answer.table and gold.table and (wanted := _figures(gold))):
        return False
    ours, theirs = ([row.company for row in each.table.rows] for each in (answer, gold))
    is_ordered = gold.query and gold.query.order_by
    return (ours == theirs if is_ordered else sorted(ours) == sorted(theirs)) and wanted <= _figures(answer)


def _figures(answer: Answer) -> set:
    cells = [(row.company, cell) for row in answer.table.rows for cell in row.cells]
    cells += [(None, total.cell) for total in answer.table.totals]
    return {(company, cell.value) for company, cell in cells if cell.value}


@click.command()
@click.argument("sets", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--data", required=True, type=click.Path(exists=True, path_type=Path), help="With the documents read.")
@click.option("--workspace", required=True)
def main(sets, data, workspace):
    """Scores each of SETS, whose questions.jsonl gives a `query` for each question."""
    with Server(data) as server:
        client = server.client(workspace)
        for folder in sets:
            cases = read_lines(folder / "questions.jsonl")
            counts = Counter(f"{verdict(client, case)}{'' if case['query'] else ', of no query'}" for case in cases)
            click.echo(f"{folder.name}: {json.dumps(counts, sort_keys=True)}")


if __name__ == "__main__":
    main()
