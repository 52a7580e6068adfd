"""Streamable HTTP at /mcp."""

import asyncio
import re
from collections.abc import Mapping

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from tieout.api.desk import Desk
from tieout.domain.errors import Forbidden, TieoutError

_LOOPBACK = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?")


class McpEndpoint:
    """The SDK is imported on the first call, since it takes half a second and most servers never need it."""

    def __init__(self, rest: ASGIApp, desk: Desk, public_url: str | None) -> None:
        self._origin = "/".join(public_url.lower().split("/")[:3]) if public_url else None
        self._rest = rest
        self._desk = desk
        self._ready: asyncio.Future[ASGIApp] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        # Not compared with Host, which a page that rebinds its name to this address would match.
        if any(each != self._origin and not _LOOPBACK.fullmatch(each) for each in headers.getlist("origin")):
            raise Forbidden(
                "A page of this origin may not use MCP. If it is this server's, set TIEOUT_PUBLIC_URL to it."
            )
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        self._desk.admit(secret if scheme.lower() == "bearer" else "")
        if self._ready is None:
            self._ready = asyncio.get_running_loop().create_future()
            self._serving = asyncio.create_task(self._serve(self._ready))
        await (await asyncio.shield(self._ready))(scope, receive, send)

    async def _serve(self, ready: "asyncio.Future[ASGIApp]") -> None:
        await asyncio.to_thread(__import__, "tieout.api.mcp.tools")
        import httpx
        from mcp.server.transport_security import TransportSecuritySettings

        from tieout.api.mcp.tools import create_server

        rest = httpx.AsyncClient(transport=httpx.ASGITransport(self._rest), base_url="http://tieout", timeout=None)

        async def send(method: str, path: str, body: bytes | None, headers: Mapping[str, str]) -> bytes:
            forwarded = {"authorization": headers.get("authorization", ""), "content-type": "application/json"}
            response = await rest.request(method, path, content=body, headers=forwarded)
            if response.is_error:
                raise TieoutError(response.json()["detail"])
            return response.content

        server = create_server(send)
        # Origin has been checked already, and the server may go by any host name.
        any_host = TransportSecuritySettings(enable_dns_rebinding_protection=False)
        app = server.streamable_http_app(json_response=True, stateless_http=True, transport_security=any_host)
        async with server.session_manager.run():
            ready.set_result(app)
            await asyncio.Event().wait()
