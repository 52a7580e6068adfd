"""A `tieout serve` process to measure from outside, as its users meet it."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from tieout.client import Client
from tieout.domain.access import Role
from tieout.runtime.folder import DataFolder
from tieout.runtime.parts import open_store
from tieout.runtime.settings import Settings

TIEOUT = Path(sys.executable).with_name("tieout")


class Server:
    def __init__(self, data: Path, port: int = 0, **environment: str):
        self.folder = DataFolder(data.resolve())
        self.port = port
        self.environment = os.environ | {"TIEOUT_DATA": str(self.folder.path)} | environment
        self.store = open_store(Settings(data=data))

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self.folder.retract()
        with (self.folder / "serve.log").open("ab") as log:
            command = [TIEOUT, "serve", "--port", str(self.port)]
            self.process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)
        while not (self.folder / "server.json").exists():
            if self.process.poll() is not None:
                raise RuntimeError((self.folder / "serve.log").read_text())
            time.sleep(0.02)
        self.url = self.folder.server().url
        self.port = int(self.url.rpartition(":")[2])
        return self

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(60)

    def key(self, workspace: str, role: str = "admin") -> str:
        return self.store.workspace(workspace).create().keys.create(Role(role))[1]

    def client(self, workspace: str, role: str = "admin") -> Client:
        return Client(self.url, self.key(workspace, role))
