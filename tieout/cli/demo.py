import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tieout.cli.connection import say
from tieout.cli.documents import await_reading
from tieout.cli.output import show_answer
from tieout.cli.serving import port_option, serve_until_stopped, served
from tieout.domain.access import DEMO_WORKSPACE, Role
from tieout.runtime.folder import Address, DataFolder

if TYPE_CHECKING:
    from tieout.client import Client

SAMPLES = Path(__file__).parent.parent / "samples"
CONVERSATIONS = (
    ("澄川医疗 2024 年研发投入占营收比重是多少？", "那 2023 年呢？"),
    ("澄川医疗 2024 年经营活动现金流量净额是多少？",),
    ("澄川 2024 年的营业收入是多少？", "澄川科技"),
    ("What was Norvale Energy's revenue growth in 2024?",),
    ("Compare the latest current ratio of Norvale Energy and Norvale Foods.",),
    ("根据最新周报，对比策略 X 和策略 Y 最近 12 周的收益，最大回撤发生在哪一周？",),
    ("What was Norvale Energy's revenue in 2019?",),
    ("Should I buy Norvale Energy shares?",),
)
QUERY = {
    "companies": ["Norvale Energy", "Norvale Foods"],
    "measures": ["revenue", "growth(revenue)", "gross_margin"],
    "periods": ["FY2024"],
    "order_by": "-revenue",
}
RECHECK = "对组合 B 做一次风险重检并给出调仓建议"


def _client(address: Address, key: str | None = None, role: Role = Role.ADMIN) -> "Client":
    from tieout.client import Client

    return Client(address.url, key or address.key(DEMO_WORKSPACE, role))


def _ask_around(address: Address) -> tuple[str, str]:
    """Returns a key to the demo's workspace, and the id of a request that waits for a reviewer."""
    operator = _client(address)
    say("Reading the sample reports, all of invented companies")
    files = sorted(path for path in SAMPLES.iterdir() if path.is_file())
    await_reading(operator, [operator.upload(path, wait=0, public=path.suffix == ".pdf") for path in files])
    key = str(operator.call(dict[str, object], "POST", "/v1/keys", {"role": Role.ADMIN, "name": "demo"})["secret"])
    client = _client(address, key)
    click.secho(f"\n> {json.dumps(QUERY)}", bold=True)
    show_answer(client.query(QUERY))
    for questions in (*CONVERSATIONS, (RECHECK,)):
        conversation = None
        for question in questions:
            click.secho(f"\n> {question}", bold=True)
            answer = client.ask(question, conversation_id=conversation)
            conversation = answer.conversation_id
            show_answer(answer)
    return key, answer.id


def _approve(address: Address, question_id: str) -> None:
    click.secho(f"\n$ tieout review {question_id} approve", bold=True)
    show_answer(_client(address, role=Role.REVIEWER).review(question_id, "approve", "Approved by the demo."))


@click.command()
@port_option
def demo(port: int | None) -> None:
    """Read sample reports, answer some questions, and keep serving."""
    if address := DataFolder.named_in_environment().server():
        key, waiting = _ask_around(address)
        _approve(address, waiting)
        click.echo(f"\nKey          {key}\ntieout       {address.url}")
        return
    with served(port=port, say=say) as stack:
        key, waiting = _ask_around(stack.address)
        say("Restarting everything while that waits, to show that it survives")
    with served(port=port, say=say) as stack:
        _approve(stack.address, waiting)
        if sys.stdin.isatty() and sys.stdout.isatty():
            click.echo(f"\nKey          {key}")
            serve_until_stopped(stack)


COMMANDS = [demo]
