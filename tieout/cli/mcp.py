from collections.abc import Mapping

import click

from tieout.cli.connection import connected, workspace_option


@click.command()
@workspace_option
def mcp(workspace: str | None) -> None:
    """Serve MCP on standard input and output. TIEOUT_KEY, if set, gives the scope."""
    import asyncio

    from tieout.api.mcp.tools import create_server

    with connected(workspace, "asker") as client:

        async def send(method: str, path: str, body: bytes | None, _: Mapping[str, str]) -> bytes:
            return await asyncio.to_thread(client.send, method, path, body)

        create_server(send).run("stdio")


COMMANDS = [mcp]
