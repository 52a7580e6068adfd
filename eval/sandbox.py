"""Times a warm sandbox run against a cold `python -c "import pandas"`: python -m eval.sandbox [RUNS]

TIEOUT_SANDBOX and TIEOUT_SANDBOX_IMAGE choose the back end.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from statistics import median

from tieout.domain.dataset import Column, Dataset
from tieout.runtime.sandboxes import SandboxSettings, backend
from tieout.sandbox import Sandbox

TABLE = Dataset(
    "positions",
    (Column("sector", "text"), Column("value", "number")),
    tuple((f"sector {n % 10}", str(n)) for n in range(1000)),
)


def milliseconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return (time.perf_counter() - began) * 1000


def main(runs: int = 15) -> None:
    def job() -> None:
        run = sandbox.run("result = positions.groupby('sector')['value'].sum().max()", [TABLE])
        assert run.result == sum(range(9, 1000, 10)), run.error

    sandbox = Sandbox(backend(SandboxSettings()), ahead=1)
    cold, warm, start = [], [], []
    try:
        for _ in range(runs):
            start.append(milliseconds(sandbox.wait))
            cold.append(milliseconds(lambda: subprocess.run([sys.executable, "-c", "import pandas"], check=True)))
            warm.append(milliseconds(job))
    finally:
        sandbox.close()
    print(f"{sandbox.backend.name}, median wall time of {runs} runs")
    print(f"cold import of pandas   {median(cold):7.1f} ms")
    print(f"warm run                {median(warm):7.1f} ms  (1/{median(cold) / median(warm):.1f} of cold)")
    print(f"start, in the background {median(start):6.1f} ms")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
