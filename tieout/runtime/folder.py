"""Where things lie in the data folder. Light to import, since every command starts here."""

import fcntl
import json
import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import platformdirs


def cache_folder() -> Path:
    """Programs and models that tieout has fetched, shared by all data folders."""
    return Path(os.environ.get("TIEOUT_CACHE") or platformdirs.user_cache_path("tieout"))


@dataclass(frozen=True)
class Address:
    url: str
    token: str
    temporal: str
    temporal_ui: str | None = None

    def key(self, workspace: str, role: str = "admin") -> str:
        return f"{self.token}/{role}/{quote(workspace, safe='')}"


@dataclass(frozen=True)
class DataFolder:
    path: Path

    @classmethod
    def named_in_environment(cls) -> "DataFolder":
        return cls(Path(os.environ.get("TIEOUT_DATA") or platformdirs.user_data_path("tieout")).expanduser().resolve())

    def __truediv__(self, name: str) -> Path:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self.path / name

    def announce(self, address: Address) -> None:
        draft = self / "server.tmp"
        draft.touch(mode=0o600)
        draft.write_text(json.dumps(vars(address)))
        draft.replace(self / "server.json")

    def retract(self) -> None:
        (self / "server.json").unlink(missing_ok=True)

    def server(self) -> Address | None:
        """The server that is running on this folder. A killed one leaves its address behind, but not its lock."""
        if (lock := self.lock()) is not None:
            os.close(lock)
            return None
        try:
            return Address(**json.loads((self / "server.json").read_text()))
        except FileNotFoundError:
            return None

    def lock(self, name: str = "server.lock") -> int | None:
        """A descriptor that holds the lock until every process that has it closes it or ends."""
        descriptor = os.open(self / name, os.O_CREAT | os.O_RDWR, 0o600)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            return None
        return descriptor
