"""What tieout needs, whether it is there, and how to get it."""

import asyncio
import shutil
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from tieout.activities.repair import Repairs
from tieout.domain.errors import TieoutError
from tieout.finance import vocabulary
from tieout.finance.queries import built_in
from tieout.runtime.folder import cache_folder
from tieout.runtime.model_check import check_model, check_reranker
from tieout.runtime.models import language_models
from tieout.runtime.parts import open_index, open_reranker, open_store
from tieout.runtime.programs import program
from tieout.runtime.sandboxes import sandboxes
from tieout.runtime.settings import Settings
from tieout.runtime.temporal import PACKAGE, temporal

_LITTLE_SPACE = 2**30
_CONTEXT = 8192


class Finding(NamedTuple):
    mark: str
    part: str
    text: str


def fetch_all(settings: Settings, say: Callable[[str], None]) -> Path:
    from tieout.inference.encoder import Encoder

    program("temporal", PACKAGE, say)
    say("Preparing the embedding model")
    Encoder(cache_folder() / "models").prepare()
    say(asyncio.run(_sandbox(settings)).text)
    return cache_folder()


def examine(settings: Settings) -> Iterator[Finding]:
    for part, look in (
        ("vocabulary", _vocabulary),
        ("store", _store),
        ("search", _search),
        ("Temporal", _temporal),
        ("language model", _model),
        ("reranker", _reranker),
        ("sandbox", _sandbox),
    ):
        try:
            yield asyncio.run(look(settings))._replace(part=part)
        except TieoutError as error:
            yield Finding("FAIL", part, str(error))
        except Exception as error:  # Whatever a database or a server raises is the finding.
            yield Finding("FAIL", part, f"{str(error).partition(chr(10))[0]} Check its settings.")


async def _vocabulary(_: Settings) -> Finding:
    own = vocabulary.additions()
    import_module("tieout.runtime.workers")  # The agents check their rules and formulas as they load.
    built_in.queries()
    return Finding("ok", "", f"extended by {', '.join(own)}" if own else "tieout's own")


async def _store(settings: Settings) -> Finding:
    workspaces, free = open_store(settings).workspaces(), shutil.disk_usage(settings.folder.path).free
    if free < _LITTLE_SPACE:
        return Finding("FAIL", "", f"Only {free >> 20} MB is free under {settings.folder.path}. Free some space.")
    return Finding("ok", "", f"{len(workspaces)} workspaces; {free >> 30} GB free under {settings.folder.path}")


async def _search(settings: Settings) -> Finding:
    index = open_index(settings, lambda _: None)
    damage = Repairs(open_store(settings), index).look()
    lacking = {"The keyword index lacks": damage.keywords, "Vectors are lost for": damage.vectors}
    if faults := [f"{fault} {len(documents):,} documents." for fault, documents in lacking.items() if documents]:
        # After an upgrade, each is to be read again anyway.
        mark = "note" if all(each.is_being_read for _, each in (*damage.keywords, *damage.vectors)) else "FAIL"
        return Finding(mark, "", f"{' '.join(faults)} `tieout serve` builds them again by itself: let it run.")
    if index.encoder is None:
        return Finding("note", "", "Keywords only. Unset TIEOUT_VECTORS to search by meaning too.")
    index.encoder.encode(["revenue"])
    return Finding("ok", "", "keywords and vectors")


async def _temporal(settings: Settings) -> Finding:
    if not settings.temporal_address:
        return Finding("ok", "", f"built in, at {program('temporal', PACKAGE, thorough=True)}")
    async with temporal(settings, lambda _: None):
        return Finding("ok", "", settings.temporal_address)


async def _model(settings: Settings) -> Finding:
    async with language_models(settings.folder, None, lambda _: None) as models:
        if models is None:
            return Finding("note", "", "None, and none is needed. To add one, set TIEOUT_MODEL_URL and TIEOUT_MODEL.")
        for endpoint, variable in zip(models.endpoints, ("TIEOUT_MODEL", "TIEOUT_STRONG_MODEL"), strict=False):
            await check_model(models, endpoint, variable)
        contexts = [await models.ollama_context(endpoint) for endpoint in models.endpoints]
        if (context := min(filter(None, contexts), default=_CONTEXT)) < _CONTEXT:
            remedy = f"Start it with OLLAMA_CONTEXT_LENGTH={_CONTEXT}."
            return Finding(
                "note", "", f"Ollama's context is {context} tokens, so longer prompts go unanswered. {remedy}"
            )
        return Finding("ok", "", f"{' and '.join(endpoint.model for endpoint in models.endpoints)} answered")


async def _reranker(settings: Settings) -> Finding:
    if (reranker := open_reranker(settings)) is None:
        return Finding("ok", "", "built in")
    check_reranker(reranker)
    return Finding("ok", "", "its server ranks passages")


async def _sandbox(settings: Settings) -> Finding:
    said: list[str] = []
    async with sandboxes(settings.folder, said.append) as sandbox:
        if sandbox is None:
            return Finding("note", "", f"Code that a model writes will not run. {' '.join(said[-1:])}")
        return Finding("ok", "", "The sandbox is ready")
