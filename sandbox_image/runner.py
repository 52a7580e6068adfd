"""Runs one job inside a sandbox, and ends. It needs nothing of tieout.

It does its imports, prints the mark on a line, and reads the job: one line of JSON with `code`, `tables` and `seconds`.
What the code prints follows, then the mark again and one line of JSON with `result` or `error`.
"""

# ruff: noqa: E402
import os
import sys

MARK = "\x1etieout\x1e"
NOBODY = 65534
MEMORY = 1 << 30
FILE_SIZE = 16 << 20
OPEN_FILES = 32

if os.getuid() == 0:  # Root is exempt from the limit on processes.
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)
os.dup2(1, 2)
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import datetime
import json
import math
import resource
import signal
import traceback
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats


def frame(table: dict[str, Any]) -> pd.DataFrame:
    columns: dict[str, Any] = {}
    for at, column in enumerate(table["columns"]):
        cells = [row[at] for row in table["rows"]]
        kind = {"date": "datetime64[s]", "number": float}.get(column["type"])
        columns[column["name"]] = np.array(cells, dtype=kind) if kind else cells  # type: ignore[call-overload]
    return pd.DataFrame(columns)


def plain(value: Any) -> Any:
    if isinstance(value, dict | pd.Series):
        return {str(plain(label)): plain(item) for label, item in value.items()}
    if isinstance(value, datetime.date | np.datetime64):
        return str(value)[:10]
    return value.item() if isinstance(value, np.generic) else str(value) if isinstance(value, pd.Period) else value


def confine(seconds: float) -> None:
    """With no more processes or threads, the limit on memory holds for the whole sandbox."""
    limits = {
        resource.RLIMIT_AS: MEMORY,
        resource.RLIMIT_NPROC: 0,
        resource.RLIMIT_FSIZE: FILE_SIZE,
        resource.RLIMIT_NOFILE: OPEN_FILES,
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_CPU: math.ceil(sum(os.times()[:2]) + seconds) + 1,
    }
    for kind, most in limits.items():
        resource.setrlimit(kind, (most, most))
    # The host keeps the time. This is for when the host has died.
    signal.signal(signal.SIGALRM, lambda *_: os._exit(1))
    signal.alarm(math.ceil(seconds) + 5)
    os.environ.clear()


def run(code: str, tables: list[dict[str, Any]]) -> str:
    names = {"pd": pd, "np": np, "stats": stats, **{table["name"]: frame(table) for table in tables}}
    try:
        exec(compile(code, "<program>", "exec"), names)
        return json.dumps({"result": plain(names.get("result"))}, allow_nan=False)
    except BaseException as error:
        lines = [each.lineno for each in traceback.extract_tb(error.__traceback__) if each.filename == "<program>"]
        where = f" (line {lines[-1]})" if lines else ""
        return json.dumps({"error": f"{type(error).__name__}: {error}"[:500] + where})


def main() -> None:
    # A first run loads what pandas loads lazily, while nobody waits.
    columns = [{"name": kind, "type": kind} for kind in ("date", "text", "number")]
    table = {"name": "t", "columns": columns, "rows": [["2000-01-01", "a", "1"], ["2000-01-02", None, None]]}
    run("result = t.sort_values('date').groupby('text')['number'].sum()", [table])
    print(MARK, flush=True)
    if line := sys.stdin.readline():
        job = json.loads(line)
        confine(job["seconds"])
        reply = run(job["code"], job["tables"])
        print(MARK + reply, file=sys.__stdout__, flush=True)
    os._exit(0)


if __name__ == "__main__":
    main()
