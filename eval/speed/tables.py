"""A long CSV and a long workbook, from upload to a checked answer, beside the libraries that only read them."""

import csv
import random
import statistics
import subprocess
import sys
import time
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import psutil
import xlsxwriter

from eval.speed.bench import Bench, settled
from eval.speed.timing import Goal, heading, memory_samples, row, shown
from tieout.client import Client

_HEADER = ["Date", "Trade ID", "Account", "Ticker", "Sector", "Desk", "Quantity", "Price", "Amount (USD)", "Fee (USD)"]
_QUESTION = "total quantity by sector"
_TURNS = 5
_PEER = """
import sys, time, psutil
import {library}
before, cpu, began = psutil.Process().memory_info().rss, time.process_time(), time.perf_counter()
{reading}
spent = time.perf_counter() - began, time.process_time() - cpu
print(*spent, (int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) * 1024 - before) / 1e6)
"""
_PEERS = {
    ".csv": {"pandas": "pandas.read_csv(sys.argv[1])"},
    ".xlsx": {
        "fastexcel": "fastexcel.read_excel(sys.argv[1]).load_sheet(0)",
        "python_calamine": "python_calamine.load_workbook(sys.argv[1]).get_sheet_by_index(0).to_python()",
    },
}


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float
    """At the peak, over what was in use before."""


def _trades(count: int, width: int) -> list[list[object]]:
    chance = random.Random(1)
    return [
        [
            *(
                date(2023, 1, 1) + timedelta(at // 200),
                f"T{at}",
                f"A{chance.randrange(40)}",
                f"S{chance.randrange(500)}",
            ),
            *(chance.choice(["Energy", "Foods", "Tech"]), chance.choice(["East", "West"]), chance.randrange(1, 999)),
            *(chance.randrange(100, most) / 100 for most in (30_000, 9_000_000, 999)),
        ][:width]
        for at in range(count)
    ]


def _saved(path: Path, trades: list[list[object]]) -> Path:
    rows = [_HEADER[: len(trades[0])], *trades]
    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    else:
        with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
            sheet = book.add_worksheet("Trades")
            for at, cells in enumerate(rows):
                sheet.write_row(at, 0, cells)
    return path


def _peer(library: str, path: Path) -> Cost | None:
    """In a process of its own, with its import left out. None if it is not installed."""
    code = _PEER.format(library=library, reading=_PEERS[path.suffix][library])
    ran = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True, check=False)
    return None if ran.returncode else Cost(*map(float, ran.stdout.split()))


def _cpu(pid: int) -> float:
    root = psutil.Process(pid)
    return sum(sum(process.cpu_times()[:4]) for process in (root, *root.children(recursive=True)))


def _answered(client: Client, pid: int, path: Path, total: int) -> Cost:
    cpu, began = _cpu(pid), time.perf_counter()
    document = settled(client, client.upload(path))
    answer = client.ask(_QUESTION)
    cost = Cost(time.perf_counter() - began, _cpu(pid) - cpu, 0)
    if sum(Decimal(claim.value.amount) for claim in answer.claims if claim.value) != total:
        raise RuntimeError(f"The answer is wrong: {answer.text}")
    settled(client, document, indexed=True)
    return cost


def _median(costs: list[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def tables(bench: Bench) -> list[Goal]:
    goals = []
    heading("A long table", "Time", "CPU time", "More memory")
    for name, count, width, most in (("trades.csv", 150_000, 10, 10), ("trades.xlsx", 200_000, 8, 3)):
        trades = _trades(count, width)
        path, total = _saved(bench.scratch / name, trades), sum(trade[6] for trade in trades)
        ours, theirs = [], {library: [] for library in _PEERS[path.suffix]}
        with bench.empty_server() as server:
            pid = server.process.pid
            # A server that has read a file of this kind, and loaded its embedding model.
            warm = _saved(bench.scratch / f"warm{path.suffix}", _trades(15_000, width))
            _answered(server.client("warm"), pid, warm, sum(trade[6] for trade in _trades(15_000, width)))
            with memory_samples(pid, every=0.02) as memory:  # Apart, since measuring it takes time.
                _answered(server.client("memory"), pid, path, total)
            for turn in range(_TURNS):
                ours.append(_answered(server.client(f"turn{turn}"), pid, path, total))
                for library, costs in theirs.items():
                    costs += filter(None, [_peer(library, path)])
        own = _median(ours)._replace(megabytes=max(memory) - memory[0])
        peers = {library: _median(costs) for library, costs in theirs.items() if costs}
        for label, cost in {f"{name}, {path.stat().st_size / 1e6:.0f} MB: tieout": own, **peers}.items():
            row(label, cost.seconds, cost.cpu, f"{cost.megabytes:.0f} MB")
        library, best = min(peers.items(), key=lambda peer: peer[1].seconds)
        figures, ratio = f"{shown(own.seconds)}; {library}, {shown(best.seconds)}", own.seconds / best.seconds
        goals.append(Goal(f"{name}, answered", figures, f"{ratio:.1f}×", f"{most}×", ratio <= most))
        if path.suffix == ".csv":
            figures, ratio = f"{own.megabytes:.0f} MB; {best.megabytes:.0f} MB", own.megabytes / best.megabytes
            goals.append(Goal("Its memory", figures, f"{ratio:.1f}×", "4×", ratio <= 4))
    return goals
