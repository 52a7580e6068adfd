"""One process of tieout: Temporal, the workers and the API, or any part of them."""

import asyncio
import logging
import os
import socket
import threading
from collections.abc import AsyncIterator, Callable, Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import uvicorn
import uvloop
from fastapi import FastAPI
from temporalio.worker import Worker

from tieout.activities.repair import Repairs
from tieout.activities.services import Services
from tieout.activities.step import Queue
from tieout.activities.turns import Turns
from tieout.agents import planner, router, understanding
from tieout.api.app import create_app, create_probes
from tieout.api.desk import Desk
from tieout.api.desk.admission import Admission
from tieout.api.housekeeping import Housekeeper
from tieout.api.watch import Watch
from tieout.api.workflow_client import WorkflowClient
from tieout.domain.access import Scope
from tieout.domain.answer import BASE_VERSION
from tieout.domain.errors import Conflict
from tieout.domain.plan import Evidence
from tieout.reading.pool import Readers
from tieout.reading.processes import Processes
from tieout.runtime.folder import Address, DataFolder
from tieout.runtime.models import language_models
from tieout.runtime.parts import open_index, open_store
from tieout.runtime.sandboxes import mend_sandbox, sandboxes
from tieout.runtime.settings import Settings, revealed
from tieout.runtime.temporal import temporal
from tieout.runtime.wecom import wecom_channel
from tieout.runtime.workers import workers
from tieout.search import Index
from tieout.store import Store

USUAL_PORT = 8420
_WARMED_WORKSPACES = 20
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    host: str = "127.0.0.1"
    port: int | None = 0
    """None takes the usual port if it is free; 0 takes any."""
    queues: Collection[Queue] = tuple(Queue)
    api: bool = True
    alone: bool = True
    """False for one of several processes, which then needs a Temporal server that runs already."""
    announce: bool = False
    """Whether other commands on the data folder may use this server."""
    version: str = BASE_VERSION
    local_model: str | None = None
    say: Callable[[str], None] = field(default=lambda _: None)


@dataclass(frozen=True)
class Stack:
    address: Address
    desk: Desk
    services: Services
    broken: threading.Event
    """Set once a worker has ended by itself, as when Temporal stops accepting the API key."""


class _Server(uvicorn.Server):
    capture_signals = nullcontext  # type: ignore[assignment]  # Whoever runs the stack decides when it stops.


@asynccontextmanager
async def started(settings: Settings, options: Options) -> AsyncIterator[Stack]:
    # Each document being read or embedded holds a thread, and must leave some for questions.
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(48 + 5 * settings.cores))
    async with AsyncExitStack() as stack:
        if options.alone:
            stack.callback(os.close, await _claim(settings.folder))
            settings.folder.retract()
        disk = None if settings.database_url and settings.temporal_address else settings.folder.path
        admission = Admission(settings.requests_a_minute, settings.running_questions, disk=disk)
        if not settings.temporal_address:  # The built-in server could not start.
            admission.check_space()
        listener = stack.enter_context(_listen(options))
        store, watch = open_store(settings), Watch(has_worker=Queue.MAIN in options.queues)
        stack.callback(store.close)
        indexing = asyncio.create_task(asyncio.to_thread(_warm_index, settings, options, store))
        client, ui = await stack.enter_async_context(temporal(settings, options.say))
        workflows = WorkflowClient(client, store.installation, ui)
        services = await stack.enter_async_context(_services(settings, options, store, await indexing, watch))

        options.say("Starting")
        repairs = Repairs(store, services.index, Queue.EMBEDDING in options.queues, _chores(services))
        await asyncio.to_thread(stack.enter_context(repairs.running()).wait)
        broken = await stack.enter_async_context(
            _working(workers(workflows, services, settings, options.queues, options.version))
        )
        inspector = Processes(1)
        stack.callback(inspector.close)
        desk = Desk(
            store, services.index, workflows, watch, inspector, admission, services.sandbox, repairs, services.turns
        )
        url = f"http://{'127.0.0.1' if options.host == '0.0.0.0' else options.host}:{listener.getsockname()[1]}"
        address = Address(url, desk.operator_token, client.service_client.config.target_host, ui)
        if options.announce:
            settings.folder.announce(address)
            stack.callback(settings.folder.retract)
        await stack.enter_async_context(
            _serving(
                create_app(desk, services.wecom, settings.public_url) if options.api else create_probes(desk),
                listener,
                watch,
            )
        )
        if options.api:
            retention = timedelta(settings.retention_days) if settings.retention_days else None
            stack.callback(asyncio.create_task(Housekeeper(desk, retention, services.wecom).run()).cancel)
        if Queue.READING in options.queues:
            services.readers.warm()
            inspector.warm()
        yield Stack(address, desk, services, broken)


def _chores(services: Services) -> list[Callable[[], None]]:
    chores = [services.store.originals.sweep]
    chores += [services.index.encoder.mend] if services.index.encoder else []
    return [*chores, mend_sandbox] if services.sandbox else chores


def _warm_index(settings: Settings, options: Options, store: Store) -> Index:
    """While Temporal starts, a server loads what each of its first questions would otherwise load, side by side."""
    index = open_index(settings, options.say)
    if (options.announce or not options.alone) and Queue.MAIN in options.queues:
        for text in ("What was the revenue growth overseas in 2024?", "2024 年海外收入增长多少？"):
            question = understanding.understand(text, (), {}, datetime.now(UTC), None)
            planner.plan(question, router.route(question, index.encoder).route, Evidence(), None)
        for workspace in store.workspaces()[:_WARMED_WORKSPACES]:
            shelf = workspace.shelf(Scope())
            understanding.understand("revenue", shelf.documents, shelf.aliases, datetime.now(UTC), None)
    return index


@asynccontextmanager
async def _services(
    settings: Settings, options: Options, store: Store, index: Index, watch: Watch
) -> AsyncIterator[Services]:
    async with AsyncExitStack() as stack:
        readers = Readers(settings.cores)
        stack.callback(readers.close)
        models = await stack.enter_async_context(language_models(settings.folder, options.local_model, options.say))
        runs_code = models is not None and Queue.SANDBOX in options.queues
        sandbox = await stack.enter_async_context(sandboxes(settings.folder, options.say)) if runs_code else None
        webhook = revealed(settings.review_webhook)
        yield Services(
            store,
            index,
            readers,
            turns=Turns(Queue.MAIN in options.queues, has_all_steps=not (models or settings.temporal_address)),
            changed=watch.changed,
            review_webhook=webhook,
            models=models,
            sandbox=sandbox,
            wecom=wecom_channel(),
        )


@contextmanager
def running(settings: Settings, options: Options = Options()) -> Iterator[Stack]:
    """The stack on a thread of its own, for callers that are not asynchronous."""
    ready: Future[Stack] = Future()
    stop: Future[None] = Future()

    async def run() -> None:
        async def serve() -> None:
            async with started(settings, options) as stack:
                ready.set_result(stack)
                await asyncio.wrap_future(stop)

        serving = asyncio.create_task(serve())
        await asyncio.wait([serving, asyncio.wrap_future(stop)], return_when=asyncio.FIRST_COMPLETED)
        if not ready.done():
            serving.cancel()
        (outcome,) = await asyncio.gather(serving, return_exceptions=True)
        if isinstance(outcome, Exception):
            if ready.done():
                raise outcome
            ready.set_exception(outcome)

    thread = threading.Thread(target=lambda: uvloop.run(run()), name="tieout", daemon=True)
    thread.start()
    try:
        yield ready.result()
    finally:
        stop.set_result(None)
        thread.join()


async def _claim(folder: DataFolder) -> int:
    for _ in range(40):  # Another command may be looking whether a server runs, or just ending.
        if (lock := folder.lock()) is not None:
            return lock
        await asyncio.sleep(0.05)
    raise Conflict(f"tieout is already running on {folder.path}. Stop it, or set TIEOUT_DATA to another folder.")


def _listen(options: Options) -> socket.socket:
    try:
        listener = socket.create_server(
            (options.host, USUAL_PORT if options.port is None else options.port), backlog=2048
        )
    except OSError as error:
        if options.port is None:
            return _listen(Options(options.host))
        raise Conflict(
            f"Cannot listen on port {options.port} ({error.strerror}). Choose another with --port."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@asynccontextmanager
async def _working(team: list[Worker]) -> AsyncIterator[threading.Event]:
    runs, broken = [asyncio.create_task(worker.run()) for worker in team], threading.Event()

    def note_end(run: asyncio.Task[None]) -> None:
        if not run.cancelled() and run.exception():
            logger.error("a worker ended", exc_info=run.exception())
            broken.set()

    for run in runs:
        run.add_done_callback(note_end)
    try:
        while not all(worker.is_running for worker in team):
            for ended in (await asyncio.wait(runs, timeout=0.01))[0]:
                ended.result()
        yield broken
    finally:
        if team:
            await asyncio.wait([*(asyncio.create_task(worker.shutdown()) for worker in team), *runs], timeout=20)


@asynccontextmanager
async def _serving(app: FastAPI, listener: socket.socket, watch: Watch) -> AsyncIterator[None]:
    config = uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=5, timeout_keep_alive=75)
    server = _Server(config)
    serving = asyncio.create_task(server.serve([listener]))
    try:
        while not server.started and not serving.done():
            await asyncio.sleep(0.005)
        yield
    finally:
        watch.closing = server.should_exit = True
        await serving
