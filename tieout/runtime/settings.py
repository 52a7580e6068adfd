"""Settings come from the environment, each as TIEOUT_<NAME>. docs/configuration.md lists them."""

import os
from pathlib import Path

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from tieout.runtime.folder import DataFolder


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TIEOUT_", env_ignore_empty=True)

    data: Path = Field(default_factory=lambda: DataFolder.named_in_environment().path)
    cores: int = Field(default_factory=lambda: min(os.cpu_count() or 1, 16), ge=1)
    vectors: bool = True

    temporal_address: str | None = None
    temporal_namespace: str = "default"
    temporal_ui: str | None = None

    rerank_url: str | None = None
    rerank_model: str = ""
    rerank_key: SecretStr | None = None

    review_webhook: SecretStr | None = None

    @property
    def folder(self) -> DataFolder:
        return DataFolder(self.data.expanduser().resolve())


def revealed(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None
