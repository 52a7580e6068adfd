"""One contract for every back end. Those for Docker run where TEST_SANDBOX_IMAGE names a built image."""

import os
import socket
from pathlib import Path

import psutil
import pytest

from tests.harness import eventually
from tieout.domain.dataset import Column, Records
from tieout.domain.errors import Unavailable
from tieout.runtime.sandboxes import SandboxSettings, backend
from tieout.sandbox import MOST_OUTPUT, Sandbox
from tieout.sandbox.bubblewrap import Bubblewrap

pytestmark = pytest.mark.slow

PRICES = Records(
    "prices",
    (Column("day", "date"), Column("基金", "text"), Column("nav", "number")),
    (("2025-01-02", "甲", "1.5"), ("2025-01-03", "甲", None), ("2025-01-06", "乙", "2.25")),
)


@pytest.fixture(scope="module", params=["bubblewrap", "docker", "gvisor"])
def sandbox(request):
    image = os.environ.get("TEST_SANDBOX_IMAGE", "")
    if request.param != "bubblewrap" and not image:
        pytest.skip("no sandbox image is named")
    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("HOST_SECRET", "swordfish")
        try:
            pool = Sandbox(backend(SandboxSettings(sandbox=request.param, sandbox_image=image)), ahead=1)
        except Unavailable as absent:
            pytest.skip(str(absent))
        try:
            pool.wait()
        except Unavailable as absent:
            pool.close()
            pytest.skip(str(absent))
        yield pool
        pool.close()


def test_code_reads_typed_tables_and_leaves_a_result(sandbox):
    code = "print('好'); result = {'sum': prices.nav.sum(), 'last': prices.day.max(), 'z': stats.norm.cdf(0)}"
    run = sandbox.run(code, [PRICES])
    assert (run.result, run.error, run.output) == ({"sum": 3.75, "last": "2025-01-06", "z": 0.5}, None, "好\n")


def test_a_large_table_arrives_whole(sandbox):
    table = Records("t", (Column("n", "number"),), tuple((str(n),) for n in range(100_000)))
    assert sandbox.run("result = t.n.sum()", [table]).result == sum(range(100_000))


def test_an_error_names_its_line(sandbox):
    assert sandbox.run("x = 1\nresult = x / 0").error == "ZeroDivisionError: division by zero (line 2)"


@pytest.mark.parametrize("code", ["while True: pass", "import time; time.sleep(600)"])
def test_endless_code_is_stopped(sandbox, code):
    assert "time limit" in sandbox.run(code, seconds=1).error


def test_a_memory_hog_is_stopped(sandbox):
    run = sandbox.run("hoard = bytearray(2 << 30); result = 1")
    assert run.result is None
    assert "memory" in run.error.lower()


def test_no_processes_can_be_started(sandbox):
    run = sandbox.run("import os\nfor _ in range(50):\n    if os.fork() == 0: os._exit(0)\nresult = 'forked'")
    assert run.error.startswith("BlockingIOError")


def test_long_output_is_cut_and_the_rest_kept(sandbox):
    run = sandbox.run("print('字' * 10_000); result = 1")
    assert (run.result, len(run.output), run.output + run.rest) == (1, MOST_OUTPUT, "字" * 10_000 + "\n")


def test_endless_output_is_stopped(sandbox):
    run = sandbox.run("while True: print('x' * 10_000)")
    assert "limit on output" in run.error
    assert len(run.output + run.rest) <= 1 << 20


def test_scratch_space_is_limited(sandbox):
    run = sandbox.run("for n in range(20): open(f'/tmp/{n}', 'wb', buffering=0).write(bytes(10 << 20))\nresult = 1")
    assert run.result is None
    assert "No space" in run.error


def test_a_file_outside_cannot_be_read(sandbox, tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text("private")
    assert sandbox.run(f"result = open({str(outside)!r}).read()").error.startswith("FileNotFoundError")


def test_a_server_outside_cannot_be_reached(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as server:
        run = sandbox.run(f"import socket; socket.create_connection({server.getsockname()}, 1); result = 'reached'")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert run.error
    assert run.result is None


def test_code_has_no_environment_no_root_and_nothing_of_tieout(sandbox):
    code = "import os, importlib.util as u; result = [dict(os.environ), os.getuid() > 0, bool(u.find_spec('tieout'))]"
    assert sandbox.run(code).result == [{}, True, False]


def test_only_the_scratch_folder_is_writable(sandbox):
    code = (
        "import os; result = [p for p in ('/', '/opt', '/tmp', os.path.dirname(pd.__file__)) if os.access(p, os.W_OK)]"
    )
    assert sandbox.run(code).result == ["/tmp"]


def test_a_run_sees_nothing_of_the_one_before(sandbox):
    assert sandbox.run("open('/tmp/left', 'w').close(); pd.left = 1; result = 1").result == 1
    assert sandbox.run("import os; result = [os.listdir('/tmp'), hasattr(pd, 'left')]").result == [[], False]


def test_a_stopped_run_leaves_no_process(sandbox):
    if not isinstance(sandbox.backend, Bubblewrap):
        pytest.skip("containers are not children of this process")
    sandbox.wait()
    started = psutil.Process().children(recursive=True)
    runners = [process for process in started if "/opt/runner.py" in process.cmdline()]
    sandbox.run("while True: pass", seconds=0.3)
    assert runners
    eventually(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in runners))


def test_a_back_end_that_cannot_start_says_so(tmp_path):
    pool = Sandbox(Bubblewrap(Path(tmp_path, "missing")), ahead=1)
    with pytest.raises(Unavailable, match="bubblewrap"):
        pool.run("result = 1")
    pool.close()
