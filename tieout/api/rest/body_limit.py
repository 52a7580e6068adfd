"""Refuses an oversized request before it is read."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tieout.api.rest.problems import problem
from tieout.domain import limits

_ORDINARY_BYTES = 2**20


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        is_upload = scope["path"] == "/v1/documents"
        limit = limits.FILE_BYTES + _ORDINARY_BYTES if is_upload else _ORDINARY_BYTES
        refusal = (
            f"The file is over the limit of {limits.FILE_BYTES >> 20} MB. Split it and upload the parts."
            if is_upload
            else f"The request is over 1 MB. A question may have {limits.QUESTION_CHARACTERS:,} characters."
        )
        declared = Headers(scope=scope).get("content-length", "")
        if declared.isdigit() and int(declared) > limit:
            return await problem(413, refusal)(scope, receive, send)
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, refusal)
            return message

        return await self._app(scope, counted, send)
