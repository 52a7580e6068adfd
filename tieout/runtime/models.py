"""The language models that the environment names, or one that tieout runs itself."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from tieout.domain.errors import InvalidInput
from tieout.inference.language import Endpoint, Models
from tieout.runtime.folder import DataFolder
from tieout.runtime.settings import revealed


class ModelSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TIEOUT_", env_ignore_empty=True, protected_namespaces=())

    model_url: str | None = None
    model: str | None = None
    model_key: SecretStr | None = None
    strong_model_url: str | None = None
    strong_model: str | None = None
    strong_model_key: SecretStr | None = None
    model_concurrency: int | None = Field(None, ge=1)
    model_seconds: float | None = Field(None, gt=0)


@asynccontextmanager
async def language_models(
    folder: DataFolder, local_model: str | None, say: Callable[[str], None]
) -> AsyncIterator[Models | None]:
    settings = ModelSettings()
    if not (settings.model_url or settings.model):
        yield None
        return
    small = _endpoint("TIEOUT_MODEL", settings.model_url, settings.model, revealed(settings.model_key))
    models = Models(small, _strong(settings, small), settings.model_concurrency or 4, settings.model_seconds or 60)
    async with _watched(models):
        yield models


def _strong(settings: ModelSettings, small: Endpoint) -> Endpoint | None:
    url, key = settings.strong_model_url, revealed(settings.strong_model_key)
    if not (url or settings.strong_model):
        return None
    # A key goes only to the server that it was given for.
    return _endpoint("TIEOUT_STRONG_MODEL", url or small.url, settings.strong_model, key if url else key or small.key)


def _endpoint(variable: str, url: str | None, model: str | None, key: str | None) -> Endpoint:
    if not url or not url.startswith(("http://", "https://")):
        raise InvalidInput(f"{variable}_URL is no address. Set it to the server's base, like http://localhost:8000/v1.")
    if not model:
        raise InvalidInput(f"{variable}_URL is set without a model. Set {variable} to a name that the server serves.")
    base = url.rstrip("/").removesuffix("/chat/completions")
    return Endpoint(base if base.count("/") > 2 else f"{base}/v1", model, key)


@asynccontextmanager
async def _watched(models: Models) -> AsyncIterator[None]:
    async def watch() -> None:
        while True:
            await models.probe()
            for _ in range(10):
                await asyncio.sleep(1)
                if models.down:
                    break

    watching = asyncio.create_task(watch())
    try:
        yield
    finally:
        watching.cancel()
        with suppress(asyncio.CancelledError):
            await watching
