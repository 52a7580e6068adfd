"""The language models that the environment names, or one that tieout runs itself."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from tieout.domain.errors import InvalidInput
from tieout.inference.language import Endpoint, Models
from tieout.runtime.children import free_port, kept_running
from tieout.runtime.folder import DataFolder
from tieout.runtime.local_model import launch
from tieout.runtime.settings import revealed

_LOADING_SECONDS = 20


class ModelSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TIEOUT_", env_ignore_empty=True, protected_namespaces=())

    model_url: str | None = None
    model: str | None = None
    model_key: SecretStr | None = None
    strong_model_url: str | None = None
    strong_model: str | None = None
    strong_model_key: SecretStr | None = None
    model_concurrency: int | None = Field(default=None, ge=1)
    model_seconds: float | None = Field(default=None, gt=0)


@asynccontextmanager
async def language_models(
    folder: DataFolder, local_model: str | None, say: Callable[[str], None]
) -> AsyncIterator[Models | None]:
    settings = ModelSettings()
    if not (local_model or settings.model_url or settings.model):
        yield None
        return
    async with AsyncExitStack() as stack:
        if local_model:
            small, concurrency, seconds = await stack.enter_async_context(_local(folder, local_model, say))
        else:
            small = _endpoint("TIEOUT_MODEL", settings.model_url, settings.model, revealed(settings.model_key))
            concurrency, seconds = 4, 60
        strong = _strong(settings, small)
        models = Models(small, strong, settings.model_concurrency or concurrency, settings.model_seconds or seconds)
        if local_model:
            models.down.add(small)
        await stack.enter_async_context(_watched(models))
        # llama.cpp loads in seconds, which are worth waiting for. vLLM takes minutes, and questions go on without it.
        for _ in range(_LOADING_SECONDS if local_model else 0):
            if small in models.down:
                await asyncio.sleep(1)
        yield models


@asynccontextmanager
async def _local(
    folder: DataFolder, name: str, say: Callable[[str], None]
) -> AsyncIterator[tuple[Endpoint, int, float]]:
    port, key, key_file = free_port(), secrets.token_urlsafe(), folder / "model.key"
    server = await asyncio.to_thread(launch, name, port, say)
    key_file.touch(mode=0o600)
    key_file.write_text(key)
    with_key = ["/bin/sh", "-c", f'{server.key_variable}=$(cat "$0") exec "$@"', str(key_file)]
    async with kept_running([*with_key, *server.command], folder / "model.log"):
        yield Endpoint(f"http://127.0.0.1:{port}/v1", name, key), server.concurrency, server.seconds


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
