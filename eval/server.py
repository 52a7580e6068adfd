"""A `tieout serve` process to measure from outside, as its users meet it."""

import os
import signal
import subprocess
import sys
import time
from functools import cached_property
from pathlib import Path

import urllib3

from tieout.client import Client
from tieout.domain.access import Role
from tieout.runtime.children import free_port
from tieout.runtime.folder import DataFolder
from tieout.runtime.parts import open_store
from tieout.runtime.settings import Settings
from tieout.store import Store

TIEOUT = Path(sys.executable).with_name("tieout")


class Server:
    """One `tieout serve`, `api` or `worker`. It keeps its port when started again."""

    def __init__(self, data: Path, *command: str, **environment: str):
        self.folder = DataFolder(data.resolve())
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [TIEOUT, *(command or ["serve"]), "--port", str(self.port)]
        self.environment = os.environ | {"TIEOUT_DATA": str(self.folder.path)} | environment
        self.log = self.folder / f"{self.command[1]}-{self.port}.log"

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def launch(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command, env=self.environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def start(self):
        self.launch()
        while not self.is_ready():
            if self.process.poll() is not None:
                raise RuntimeError(self.log.read_text())
            time.sleep(0.02)
        return self

    def is_ready(self) -> bool:
        try:
            return urllib3.request("GET", f"{self.url}/healthz", retries=False, timeout=5).status == 200
        except urllib3.exceptions.HTTPError:
            return False

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(60)

    def run(self, *arguments: str) -> subprocess.CompletedProcess:
        """Another command on the same data."""
        return subprocess.run([TIEOUT, *arguments], env=self.environment, capture_output=True, text=True, check=False)

    @cached_property
    def store(self) -> Store:
        own = {name[7:].lower(): value for name, value in self.environment.items() if name.startswith("TIEOUT_")}
        return open_store(Settings(**{name: value for name, value in own.items() if name in Settings.model_fields}))

    def key(self, workspace: str, role: str = "admin") -> str:
        return self.store.workspace(workspace).create().keys.create(Role(role))[1]

    def client(self, workspace: str, role: str = "admin") -> Client:
        return Client(self.url, self.key(workspace, role))
