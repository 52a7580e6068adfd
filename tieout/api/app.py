import asyncio
from importlib.metadata import version

from fastapi import FastAPI, Response
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.routing import Route

from tieout.api import console
from tieout.api.desk import Desk
from tieout.api.mcp.endpoint import McpEndpoint
from tieout.api.rest import admin, companies, documents, library, queries, questions, reviews
from tieout.api.rest.body_limit import BodyLimit
from tieout.api.rest.fields import reply
from tieout.api.rest.problems import Problem, explain_errors
from tieout.api.rest.safe_headers import SafeHeaders
from tieout.api.wecom import wecom_routes
from tieout.domain.errors import Unavailable
from tieout.wecom.channel import Channel

_LOOK_SECONDS = 2


def create_app(desk: Desk, wecom: Channel | None, public_url: str | None = None) -> FastAPI:
    app = create_probes(desk)
    app.state.desk = desk
    for module in (questions, queries, library, documents, companies, reviews, admin):
        app.include_router(module.router, prefix="/v1", responses={"4XX": {"model": Problem}})
    app.router.routes.append(Route("/mcp", McpEndpoint(app, desk, public_url)))
    if wecom:
        app.include_router(wecom_routes(desk, wecom))
    app.include_router(console.router)
    app.mount("/console", StaticFiles(directory=console.FILES))
    app.add_middleware(BodyLimit)
    app.add_middleware(SafeHeaders)
    return app


def create_probes(desk: Desk) -> FastAPI:
    """All that a worker serves."""
    # The interactive pages are left out, since they load their scripts from another host.
    app = FastAPI(title="tieout", version=version("tieout"), docs_url=None, redoc_url=None)
    explain_errors(app)

    @app.get("/healthz", tags=["health"])
    async def health() -> Response:
        """200 once questions can be answered. `degraded` names what they go without, while it is built again."""
        desk.admission.check_space()
        await asyncio.to_thread(desk.store.workspaces)
        if not await desk.workflows.is_up():
            raise Unavailable("Temporal cannot be reached.")
        try:
            degraded = await asyncio.wait_for(asyncio.to_thread(desk.repairs.degraded), _LOOK_SECONDS)
        except TimeoutError:  # A search server that hangs must not fail the probe.
            degraded = ("keyword search",)
        return reply({"status": "degraded", "degraded": degraded} if degraded else {"status": "ok"})

    @app.get("/metrics", tags=["health"], response_class=Response)
    def metrics() -> Response:
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    return app
