"""Isolation by Docker, under gVisor unless another runtime is named. The image is built from `sandbox_image/`."""

import socket
from contextlib import suppress
from typing import Any

import docker
from docker.errors import DockerException
from docker.utils.socket import SocketError, frames_iter

from tieout.domain.errors import Unavailable

_FAULTS = (DockerException, OSError)


class Containers:
    def __init__(self, image: str, runtime: str = "runsc") -> None:
        self.name = f"Docker ({runtime})"
        self._image, self._runtime = image, runtime

    def start(self) -> "_Container":
        try:
            return _Container(docker.from_env(), self._image, self._runtime)
        except _FAULTS as error:
            raise Unavailable(f"The {self.name} sandbox does not start ({error}). See docs/analysis.md.") from error


class _Container:
    def __init__(self, client: docker.DockerClient, image: str, runtime: str) -> None:
        self._client = client
        self._container = client.containers.create(
            image,
            runtime=runtime,
            stdin_open=True,  # Not detached, so the runner's input closes, and it ends, if tieout dies.
            auto_remove=True,
            network_mode="none",
            ipc_mode="none",
            read_only=True,
            user="65534:65534",
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            tmpfs={"/tmp": "size=64m,mode=1777"},
            mem_limit="1g",
            memswap_limit="1g",
            nano_cpus=10**9,
            log_config=docker.types.LogConfig(type="none"),
            labels=["tieout.sandbox"],
        )
        try:
            self._stream: Any = self._container.attach_socket(
                params={"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
            )
            self._container.start()
        except _FAULTS:
            self._remove()
            raise
        self._socket: Any = getattr(self._stream, "_sock", self._stream)
        self._frames = frames_iter(self._stream, tty=False)  # type: ignore[no-untyped-call]

    def send(self, data: bytes) -> None:
        with suppress(OSError):
            self._socket.sendall(data)

    def receive(self) -> bytes:
        try:
            return bytes(next(self._frames, (0, b""))[1])
        except (OSError, SocketError):
            return b""

    def kill(self) -> None:
        with suppress(*_FAULTS):
            self._socket.shutdown(socket.SHUT_RDWR)
        with suppress(*_FAULTS):
            self._container.kill()

    def close(self) -> None:
        self._remove()
        self._stream._response.close()
        self._client.close()

    def _remove(self) -> None:
        with suppress(*_FAULTS):
            self._container.remove(force=True)
