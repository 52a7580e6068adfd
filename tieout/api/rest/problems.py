"""Every error as an RFC 9457 problem document."""

import errno
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus

import msgspec
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException

from tieout.api.metrics import PROBLEMS
from tieout.domain.errors import Fault, InvalidQuery, TieoutError, Unavailable, status_of

logger = logging.getLogger(__name__)
_DISK_FULL = "The server's disk is full, so nothing was stored. Free some space and try again."


@dataclass(frozen=True)
class Problem:
    title: str
    status: int
    detail: str
    type: str = "about:blank"
    faults: tuple[Fault, ...] = ()
    """All that is wrong with an invalid query."""


def problem(
    status: int, detail: str, headers: Mapping[str, str] | None = None, faults: tuple[Fault, ...] = ()
) -> Response:
    usual = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "2"}}
    PROBLEMS.labels(status).inc()
    body = msgspec.json.encode(Problem(HTTPStatus(status).phrase, status, detail, faults=faults))
    return Response(body, status, {**usual.get(status, {}), **(headers or {})}, "application/problem+json")


def _is_full_disk(error: BaseException | None) -> bool:
    if isinstance(error, HTTPException):  # FastAPI reports an upload that it could not spool as a malformed body.
        return _is_full_disk(error.__cause__)
    if isinstance(error, OperationalError):
        return "disk is full" in str(error.orig) or "No space left" in str(error.orig)
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def _logged(request: Request) -> dict[str, object]:
    """The route's pattern and the id that it names; the rest of the address may be anything."""
    named = request.path_params.get("question_id") or request.path_params.get("document_id")
    route = f"{request.method} {getattr(request.scope.get('route'), 'path', '')}"
    return {"fields": {"route": route} | ({"request_id": named} if named else {})}


async def _explain(request: Request, error: Exception) -> Response:
    if _is_full_disk(error):
        logger.warning("the disk is full", extra=_logged(request))
        return problem(507, _DISK_FULL)
    if isinstance(error, Unavailable):
        return problem(status_of(error), str(error), {"Retry-After": str(error.retry_after)})
    if isinstance(error, InvalidQuery):
        return problem(status_of(error), str(error), faults=error.faults)
    if isinstance(error, TieoutError):
        return problem(status_of(error), str(error))
    if isinstance(error, HTTPException):
        return problem(error.status_code, str(error.detail), error.headers)
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, fault['loc'][1:] or fault['loc']))}: {fault['msg']}" for fault in error.errors())
        return problem(422, "; ".join(faults).encode(errors="replace").decode()[:1000])
    if isinstance(error, OperationalError):
        logger.warning("database unavailable: %s", error.orig, extra=_logged(request))
        return problem(503, "The database cannot be reached. Try again shortly.")
    if isinstance(error, ConnectionError):
        return problem(503, str(error))
    logger.error("request failed", exc_info=error, extra=_logged(request))
    return problem(500, "tieout failed on this request. The server's log has the cause.")


def explain_errors(app: FastAPI) -> None:
    for kind in (TieoutError, HTTPException, RequestValidationError, OperationalError, OSError, Exception):
        app.add_exception_handler(kind, _explain)
