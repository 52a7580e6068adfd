import sys
from pathlib import Path

import click

from tieout.cli.connection import say
from tieout.cli.documents import await_reading
from tieout.cli.output import show_answer
from tieout.cli.serving import port_option, serve_until_stopped, served
from tieout.domain.access import DEMO_WORKSPACE, Role
from tieout.runtime.folder import Address, DataFolder

SAMPLES = Path(__file__).parent.parent / "samples"
CONVERSATIONS = (
    ("澄川医疗 2024 年研发投入占营收比重是多少？", "那 2023 年呢？"),
    ("澄川医疗 2024 年经营活动现金流量净额是多少？",),
    ("澄川 2024 年的营业收入是多少？", "澄川科技"),
    ("What was Norvale Energy's revenue growth in 2024?",),
    ("Compare the latest current ratio of Norvale Energy and Norvale Foods.",),
    ("What was Norvale Energy's revenue in 2019?",),
    ("Should I buy Norvale Energy shares?",),
)


def _show_around(address: Address) -> str:
    """Returns a key to the demo's workspace."""
    from tieout.client import Client

    client = Client(address.url, address.key(DEMO_WORKSPACE))
    say("Reading the sample reports, all of invented companies")
    await_reading(client, [client.upload(path, wait=0, public=True) for path in sorted(SAMPLES.glob("*.pdf"))])
    for questions in CONVERSATIONS:
        conversation = None
        for question in questions:
            click.secho(f"\n> {question}", bold=True)
            answer = client.ask(question, conversation_id=conversation)
            conversation = answer.conversation_id
            show_answer(answer)
    created = client.call(dict[str, object], "POST", "/v1/keys", {"role": Role.ADMIN, "name": "demo"})
    return str(created["secret"])


@click.command()
@port_option
def demo(port: int | None) -> None:
    """Read sample reports, answer some questions, and keep serving."""
    if address := DataFolder.named_in_environment().server():
        click.echo(f"\nKey          {_show_around(address)}\ntieout       {address.url}")
        return
    with served(port=port) as stack:
        key = _show_around(stack.address)
        if sys.stdin.isatty() and sys.stdout.isatty():
            click.echo(f"\nKey          {key}")
            serve_until_stopped(stack)


COMMANDS = [demo]
