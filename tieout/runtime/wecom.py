"""The WeCom channel that the environment describes, if it does."""

import os

from itsdangerous import URLSafeTimedSerializer
from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from tieout.wecom.api import WeComApi
from tieout.wecom.channel import Account, Channel
from tieout.wecom.cipher import Cipher


class WeComSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TIEOUT_", env_ignore_empty=True)

    wecom_corp_id: str
    wecom_secret: SecretStr
    wecom_token: SecretStr
    wecom_aes_key: SecretStr = Field(min_length=43, max_length=43)
    wecom_accounts: dict[str, Account]
    wecom_api_url: str = "https://qyapi.weixin.qq.com"
    public_url: str


def wecom_channel() -> Channel | None:
    if not any(name.startswith("TIEOUT_WECOM_") and value for name, value in os.environ.items()):
        return None
    given = WeComSettings()  # type: ignore[call-arg]  # The environment supplies the fields.
    secret, key = given.wecom_secret.get_secret_value(), given.wecom_aes_key.get_secret_value()
    return Channel(
        api=WeComApi(given.wecom_api_url, given.wecom_corp_id, secret),
        cipher=Cipher(given.wecom_token.get_secret_value(), key, given.wecom_corp_id),
        accounts=given.wecom_accounts,
        public_url=given.public_url,
        links=URLSafeTimedSerializer(secret + key, salt="source"),
    )
