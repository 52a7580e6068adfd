import sys

import psutil
import pytest

from tests.harness import Team, eventually
from tests.model.documents import HARLOWE
from tieout.runtime.local_model import launch
from tieout.runtime.settings import Settings
from tieout.runtime.stack import Options, running


def test_with_a_gpu_vllm_serves_on_loopback_only(tmp_path, monkeypatch):
    for name in ("nvidia-smi", "vllm"):
        (tmp_path / name).write_text("#!/bin/sh\necho GPU 0\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "vllm serve some/model --host 127.0.0.1 --port 9000" in " ".join(launch("some/model", 9000, print).command)


def llama_servers():
    wanted = [sys.executable, "-m", "tieout.runtime.local_model.llama"]
    children = psutil.Process().children(recursive=True)
    return [child for child in children if child.as_dict(["cmdline"])["cmdline"][:3] == wanted]


@pytest.mark.slow
def test_the_smallest_real_model_does_no_harm_and_is_started_again(tmp_path):
    pytest.importorskip("xllamacpp")
    options = Options(local_model="HuggingFaceTB/SmolLM2-135M-Instruct")
    with running(Settings(data=tmp_path, vectors=False), options) as stack:
        team = Team.new(stack)
        team.add(HARLOWE)
        eventually(lambda: "model" in stack.services.models.abilities)
        answer = team.client.ask("How much were Harlowe's trailer leases in 2024?")
        assert answer.status == "evidence_only" or answer.value.amount == "41000000"
        assert any(call["tokens_out"] for message in team.client.trace(answer.id) for call in message["calls"])

        (server,) = llama_servers()
        server.kill()
        assert team.client.ask("What was Harlowe's revenue in 2024?").value.amount == "750000000"
        eventually(lambda: (tmp_path / "model.log").read_text().count("Listening on") == 2)
    assert llama_servers() == []
