"""Servers that tieout runs beside itself: started again if they die, and never left behind."""

import asyncio
import logging
import socket
import subprocess
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

logger = logging.getLogger(__name__)

# Runs its arguments until they end or its input closes, which even `kill -9` of tieout brings about.
_KEEPER = """
exec 9<&0
"$@" & server=$!
{ read -r _ <&9; kill $server; sleep 1; kill -KILL 0; } 2>/dev/null &
wait $server
kill -KILL 0
"""


def free_port(preferred: int = 0) -> int:
    with socket.socket() as probe:
        try:
            probe.bind(("127.0.0.1", preferred))
        except OSError:
            probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@asynccontextmanager
async def kept_running(command: Sequence[str | Path], log: Path, holding: Sequence[int] = ()) -> AsyncIterator[None]:
    """`holding` are locks that must stay held for as long as the server lives."""

    async def keep() -> None:
        while True:
            with log.open("ab") as output:
                keeper = subprocess.Popen(
                    ["/bin/sh", "-c", _KEEPER, "sh", *command],
                    stdin=subprocess.PIPE,
                    stdout=output,
                    stderr=output,
                    pass_fds=holding,
                    start_new_session=True,
                )
            try:
                while keeper.poll() is None:
                    await asyncio.sleep(0.2)
            finally:
                await asyncio.to_thread(keeper.communicate)
            logger.warning("%s ended and is started again; see %s", Path(command[0]).name, log)
            await asyncio.sleep(0.3)

    task = asyncio.create_task(keep())
    try:
        yield
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task
