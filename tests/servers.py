"""Real servers from conda-forge, on loopback, for the slow tests."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from tests.harness import eventually
from tieout.runtime.children import free_port
from tieout.runtime.programs import program

# PostgreSQL and OpenSearch refuse to run as root, and that user cannot enter root's cache folder.
AS_USER = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
PROGRAMS = Path(tempfile.gettempdir(), f"tieout-test-servers-{os.geteuid()}")


@contextmanager
def _folder():
    with tempfile.TemporaryDirectory() as folder:
        if AS_USER:
            os.chown(folder, AS_USER["user"], AS_USER["group"])
        yield Path(folder)


@contextmanager
def _running(command, folder, ready, **environment):
    with (folder / "log").open("wb") as log:
        process = subprocess.Popen(command, cwd=folder, env=os.environ | environment, stdout=log, stderr=log, **AS_USER)
    try:
        eventually(lambda: process.poll() is not None or ready(), seconds=240)
        assert process.poll() is None, (folder / "log").read_text()
        yield
    finally:
        process.send_signal(2)
        process.wait()


def _answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(url, trust_env=False).status_code < 500
    return False


@contextmanager
def postgresql():
    programs, port = program("postgres", "postgresql>=16", cache=PROGRAMS).parent, str(free_port())
    with _folder() as folder:
        initdb = [
            programs / "initdb",
            "-D",
            folder / "data",
            "-U",
            "tieout",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--locale=C",
            "-N",
        ]
        subprocess.run(initdb, check=True, capture_output=True, cwd=folder, **AS_USER)

        def ready():
            return (
                subprocess.run(
                    [programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", port, "-U", "tieout"], check=False
                ).returncode
                == 0
            )

        with _running(
            [programs / "postgres", "-D", folder / "data", "-h", "127.0.0.1", "-p", port, "-k", folder], folder, ready
        ):
            yield f"postgresql://tieout@127.0.0.1:{port}/postgres"


@contextmanager
def opensearch():
    prefix, port = program("opensearch", "opensearch>=3", cache=PROGRAMS).parent.parent, free_port()
    home, url = prefix / "libexec" / "opensearch", f"http://127.0.0.1:{port}"
    with _folder() as folder:
        for name in ("plugins", "logs"):
            (home / name).mkdir(exist_ok=True)
        shutil.copytree(home / "config", folder / "config")
        for path in (home / "logs", *folder.rglob("*")) if AS_USER else ():
            os.chown(path, AS_USER["user"], AS_USER["group"])
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": free_port(),
            "path.data": folder / "data",
            "path.logs": folder / "logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        environment = {
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib" / "jvm"),
            "OPENSEARCH_PATH_CONF": str(folder / "config"),
            "OPENSEARCH_JAVA_OPTS": "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1",
        }
        command = [home / "bin" / "opensearch", *(f"-E{name}={value}" for name, value in settings.items())]
        with _running(command, folder, lambda: _answers(f"{url}/_cluster/health"), **environment):
            yield url


@contextmanager
def s3():
    """Yields the settings that reach its one bucket."""
    rclone, address = program("rclone", "rclone>=1.65", cache=PROGRAMS), f"127.0.0.1:{free_port()}"
    with _folder() as folder:
        subprocess.run(["mkdir", folder / "originals"], check=True, **AS_USER)
        command = [rclone, "serve", "s3", folder, "--addr", address, "--auth-key", "test,test-secret"]
        with _running(command, folder, lambda: _answers(f"http://{address}"), HOME=str(folder)):
            yield {
                "TIEOUT_ORIGINALS": "s3://originals",
                "AWS_ENDPOINT_URL": f"http://{address}",
                "AWS_ALLOW_HTTP": "true",
                "AWS_ACCESS_KEY_ID": "test",
                "AWS_SECRET_ACCESS_KEY": "test-secret",
            }
