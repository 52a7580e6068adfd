"""One company's set-up: its accounts, and the signed links that its customers get to the sources."""

from collections.abc import Mapping
from dataclasses import dataclass

from itsdangerous import BadData, URLSafeTimedSerializer

from tieout.domain.access import Caller, Role
from tieout.domain.errors import NotFound
from tieout.wecom.api import WeComApi
from tieout.wecom.cipher import Cipher

LINK_SECONDS = 48 * 3600


@dataclass(frozen=True)
class Account:
    workspace: str
    company: str


@dataclass(frozen=True)
class Channel:
    api: WeComApi
    cipher: Cipher
    accounts: Mapping[str, Account]
    """By `open_kfid`."""
    public_url: str
    links: URLSafeTimedSerializer

    def caller(self, account: str) -> Caller:
        bound = self.accounts[account]
        return Caller(f"wecom:{account}", bound.workspace, Role.ASKER, bound.company, "WeCom")

    def link(self, account: str, document_id: str, page: int | None) -> str:
        return f"{self.public_url.rstrip('/')}/wecom/source/{self.links.dumps([account, document_id, page])}"

    def follow(self, token: str) -> tuple[Caller, str, int | None]:
        try:
            account, document_id, page = self.links.loads(token, max_age=LINK_SECONDS)
            return self.caller(account), document_id, page
        except (BadData, KeyError):
            raise NotFound("This link has expired. Ask the question again for a new one.") from None
