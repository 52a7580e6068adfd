import statistics
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

import psutil


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def each(work: Callable[[object], object], inputs: Iterable[object]) -> list[float]:
    return [seconds(lambda given=given: work(given)) for given in inputs]


def report(name: str, times: list[float]) -> None:
    ordered = sorted(times)
    median, p95 = statistics.median(ordered), ordered[int(0.95 * len(ordered))]
    print(f"{name:<52} median {1000 * median:7.1f} ms   p95 {1000 * p95:7.1f} ms   n={len(times)}", flush=True)


def megabytes(pid: int) -> float:
    """Of a process and all its children, with shared pages counted once."""
    total, root = 0, psutil.Process(pid)
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 2**20


@contextmanager
def memory_samples(pid: int, every: float = 0.5) -> Iterator[list[float]]:
    samples, done = [], threading.Event()

    def watch() -> None:
        while not done.wait(every):
            samples.append(megabytes(pid))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield samples
    finally:
        done.set()
