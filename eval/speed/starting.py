"""What has to start: the server, a command, a sandbox, and the installation itself."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from eval.server import Server
from eval.speed.bench import Bench
from eval.speed.questions import Questions
from eval.speed.timing import Goal, heading, in_turns, row, seconds, shown
from tieout.domain.dataset import Column, Records
from tieout.runtime.sandboxes import SandboxSettings, backend
from tieout.sandbox import Sandbox

_POSITIONS = Column("sector", "text"), Column("value", "number")


def _import_pandas() -> None:
    subprocess.run([sys.executable, "-c", "import pandas"], check=True)


def start(bench: Bench) -> Iterator[Goal]:
    def ask() -> None:
        server.run("ask", next(texts), "-w", bench.large.workspace).check_returncode()

    with bench.large.served() as (server, client):
        texts = Questions(client, "fact or formula")
        helps, asks, pandas = in_turns(lambda: server.run("--help").check_returncode(), ask, _import_pandas, turns=11)
    heading("Start-up", "Time", "import pandas")
    for name, each in (("on a new folder", bench.empty_server()), ("on the large one", Server(bench.large.data))):
        row(f"tieout serve {name}", seconds(each.start), seconds(_import_pandas))
        each.stop()
    row("tieout ask with no server", seconds(ask), seconds(_import_pandas))
    for name, times, most in (("`tieout --help`", helps, 0.5), ("`tieout ask` with a server running", asks, 1)):
        ratio, figures = times.median / pandas.median, f"{shown(times.median)}; `import pandas` {shown(pandas.median)}"
        yield Goal(name, figures, f"{ratio:.2f}×", f"≤ {most}×", ratio <= most)


def sandbox(_: Bench) -> list[Goal]:
    """TIEOUT_SANDBOX and TIEOUT_SANDBOX_IMAGE choose the back end."""

    def job() -> None:
        run = boxes.run("result = positions.groupby('sector')['value'].sum().max()", [table])
        assert run.result == sum(range(9, rows, 10)), run.error

    with closing(Sandbox(backend(SandboxSettings()), ahead=1)) as boxes:
        heading(f"Sandbox, {boxes.backend.name}", "Start, in the background", "Warm run", "import pandas")
        for rows in (1_000, 100_000):
            table = Records("positions", _POSITIONS, tuple((f"sector {n % 10}", str(n)) for n in range(rows)))
            starts, pandas, warm = in_turns(boxes.wait, _import_pandas, job, turns=5)
            row(f"a table of {rows:,} rows", starts.median, warm.median, pandas.median)
    return []


def disk(bench: Bench) -> Iterator[Goal]:
    """Of `make install` in a fresh clone of the last commit."""
    clone = bench.scratch / "clone"
    subprocess.run(["git", "clone", "--quiet", Path(__file__).parents[2], clone], check=True)
    subprocess.run(["make", "install"], cwd=clone, check=True, capture_output=True)
    size = sum(path.lstat().st_blocks for path in (clone / ".venv").rglob("*")) * 512 / 1e6
    yield Goal("The default Python environment on disk", "", f"{size:.0f} MB", "≤ 1,000 MB", size <= 1000)
