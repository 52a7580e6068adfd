"""Isolation by Linux namespaces, around the Python that runs tieout."""

import os
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from tieout.domain.errors import Unavailable

_PACKAGES = ("numpy", "pandas", "scipy", "dateutil", "six", "tzdata")
_SYSTEM = ("/lib", "/lib64", "/usr/lib", "/usr/lib64")
_SITE = "/opt/site"
_RUNNER = "/opt/runner.py"
_SCRATCH_BYTES = 64 << 20


class Bubblewrap:
    name = "bubblewrap"

    def __init__(self, program: Path) -> None:
        python, libraries = Path(sys.executable).resolve(), Path(sys.base_prefix, "lib").resolve()
        self._command = [
            str(program),
            *_namespaces(),
            *("--die-with-parent", "--new-session", "--clearenv", "--hostname", "sandbox"),
            *_mounts(python, libraries),
            *("--dev", "/dev", "--remount-ro", "/dev"),
            *("--remount-ro", "/", "--chdir", "/tmp"),
            *("--setenv", "PYTHONPATH", _SITE, "--setenv", "LD_LIBRARY_PATH", str(libraries)),
            *(str(python), "-S", "-X", "utf8", _RUNNER),
        ]

    def start(self) -> "_Process":
        try:
            return _Process(self._command)
        except OSError as error:
            raise Unavailable(f"bubblewrap cannot be run ({error}). See docs/analysis.md.") from error


def _namespaces() -> list[str]:
    """Root mounts as root, which can reach a Python in root's home, and the runner's first act is to become nobody."""
    apart = ["--unshare-ipc", "--unshare-pid", "--unshare-net", "--unshare-uts", "--unshare-cgroup-try"]
    if os.getuid() == 0:
        return [*apart, "--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
    return [*apart, "--unshare-user", "--disable-userns", "--cap-drop", "ALL"]


def _mounts(python: Path, libraries: Path) -> list[str]:
    """Shared libraries, Python, and of its packages only those that the runner offers."""
    mounts = {path: Path(path) for path in (*_SYSTEM, str(libraries), str(python))}
    mounts[_RUNNER] = Path(__file__).with_name("runner.py").resolve()
    for spec in filter(None, map(find_spec, _PACKAGES)):
        home = Path(next(iter(spec.submodule_search_locations or ()), spec.origin or ""))
        mounts |= {f"{_SITE}/{path.name}": path for path in (home, home.with_name(f"{home.name}.libs"))}
    arguments = ["--perms", "1777", "--size", str(_SCRATCH_BYTES), "--tmpfs", "/tmp"]
    for inside, outside in mounts.items():
        if outside.exists():
            arguments += ["--dir", str(Path(inside).parent), "--ro-bind", str(outside), inside]
    return arguments


class _Process:
    def __init__(self, command: list[str]) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, env={}, start_new_session=True
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout

    def send(self, data: bytes) -> None:
        with suppress(BrokenPipeError):
            self._input.write(data)
            self._input.close()

    def receive(self) -> bytes:
        return os.read(self._output.fileno(), 1 << 16)

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self._process.wait()
        self._output.close()
        with suppress(BrokenPipeError):
            self._input.close()
