from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from tieout.inference.language import Models
from tieout.runtime.folder import DataFolder


@asynccontextmanager
async def language_models(
    folder: DataFolder, local_model: str | None, say: Callable[[str], None]
) -> AsyncIterator[Models | None]:
    yield None
