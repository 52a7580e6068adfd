from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from tieout.runtime.folder import DataFolder
from tieout.sandbox import Sandbox


@asynccontextmanager
async def sandboxes(folder: DataFolder, say: Callable[[str], None]) -> AsyncIterator[Sandbox | None]:
    yield None
