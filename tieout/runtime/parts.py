"""The composition root for the parts that need no Temporal."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from tieout.runtime.folder import cache_folder
from tieout.runtime.settings import Settings, revealed
from tieout.store import Store

if TYPE_CHECKING:
    from tieout.search import Index


def open_store(settings: Settings) -> Store:
    return Store(f"sqlite:///{settings.folder / 'tieout.db'}", settings.folder / "originals")


def open_index(settings: Settings, say: Callable[[str], None]) -> "Index":
    from tieout.inference.encoder import Encoder
    from tieout.inference.rerank import RerankEndpoint
    from tieout.search import Index

    encoder = Encoder(cache_folder() / "models") if settings.vectors else None
    if encoder:
        say("Preparing the embedding model (fetched once)")
        encoder.prepare()
    url = settings.rerank_url
    reranker = RerankEndpoint(url, settings.rerank_model, revealed(settings.rerank_key)) if url else None
    return Index(settings.folder / "index", encoder, reranker)
