"""Sandboxes that are started ahead and used once, whatever isolates them."""

import json
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any, Protocol

import msgspec

from tieout.domain.dataset import Records
from tieout.domain.errors import Unavailable

SECONDS = 5
MOST_OUTPUT = 4000
_MOST_BYTES = 1 << 20
_START_SECONDS = 60
_MARK = b"\x1etieout\x1e"


class Cell(Protocol):
    """One isolated runner."""

    def send(self, data: bytes) -> None: ...

    def receive(self) -> bytes:
        """Waits for output; empty once the runner has ended."""

    def kill(self) -> None:
        """From any thread, any number of times."""

    def close(self) -> None:
        """Kills it and frees all that it held."""


class Backend(Protocol):
    name: str

    def start(self) -> Cell: ...


@dataclass(frozen=True, slots=True)
class Run:
    result: Any = None
    error: str | None = None
    output: str = ""
    rest: str = ""
    """What was printed after the first `MOST_OUTPUT` characters."""


class Sandbox:
    def __init__(self, backend: Backend, ahead: int = 2) -> None:
        self.backend = backend
        # One thread that lasts, since bubblewrap ends with the thread that started it.
        self._starter = ThreadPoolExecutor(1, "sandbox")
        self._spare: SimpleQueue[Future[Cell]] = SimpleQueue()
        self._newest: Future[Cell]
        for _ in range(ahead):
            self._start_another()

    def wait(self) -> None:
        """Until the spare sandboxes are ready. Raises `Unavailable` if they cannot start."""
        self._newest.result()

    def run(self, code: str, tables: Sequence[Records] = (), seconds: float = SECONDS) -> Run:
        """Each table is a DataFrame of its name, and the code leaves its answer in `result`."""
        job = msgspec.json.encode({"code": code, "tables": tables, "seconds": seconds}) + b"\n"
        starting = self._spare.get()
        try:
            cell = starting.result()
            try:
                with _deadline(cell, seconds) as late:
                    cell.send(job)
                    received = _receive(cell)
            finally:
                cell.kill()
                self._starter.submit(cell.close)
        finally:
            self._start_another()
        return _read(received, f"The time limit of {seconds:g} s was reached." if late.is_set() else None)

    def close(self) -> None:
        spare = [self._spare.get() for _ in range(self._spare.qsize())]
        for starting in [each for each in spare if not each.cancel()]:
            with suppress(Unavailable):
                starting.result().close()
        self._starter.shutdown()

    def _start_another(self) -> None:
        self._newest = self._starter.submit(self._start)
        self._spare.put(self._newest)

    def _start(self) -> Cell:
        cell = self.backend.start()
        with _deadline(cell, _START_SECONDS):
            greeting = _receive(cell)
        if not greeting.endswith(_MARK + b"\n"):
            cell.close()
            cause = (greeting.decode(errors="replace").strip().splitlines() or ["no message"])[-1]
            raise Unavailable(f"The {self.backend.name} sandbox does not start ({cause}). See docs/analysis.md.")
        return cell


@contextmanager
def _deadline(cell: Cell, seconds: float) -> Iterator[threading.Event]:
    late = threading.Event()

    def stop() -> None:
        late.set()
        cell.kill()

    timer = threading.Timer(seconds, stop)
    timer.start()
    try:
        yield late
    finally:
        timer.cancel()


def _receive(cell: Cell) -> bytes:
    """To the end of the line that the mark starts."""
    received, mark = bytearray(), -1
    while len(received) <= _MOST_BYTES and (chunk := cell.receive()):
        received += chunk
        mark = mark if mark >= 0 else received.find(_MARK, max(len(received) - len(chunk) - len(_MARK), 0))
        if mark >= 0 and received.endswith(b"\n"):
            break
    return bytes(received)


def _read(received: bytes, overdue: str | None) -> Run:
    printed, _, reply = received.partition(_MARK)
    text = printed[:_MOST_BYTES].decode(errors="replace")
    output, rest = text[:MOST_OUTPUT], text[MOST_OUTPUT:]
    with suppress(ValueError, RecursionError):
        if isinstance(fields := json.loads(reply), dict):
            return Run(fields.get("result"), str(fields["error"])[:600] if "error" in fields else None, output, rest)
    cut_off = "The limit on output was reached." if len(received) > _MOST_BYTES else None
    return Run(None, overdue or cut_off or "The program ended without a result, perhaps out of memory.", output, rest)
