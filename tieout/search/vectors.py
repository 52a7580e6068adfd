"""Passage vectors: the bytes that the store keeps, and the FAISS indexes derived from them."""

import re
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tieout.domain.document import Document
from tieout.domain.fact import Passage
from tieout.inference.encoder import DIMENSIONS, Encoder, Vectors
from tieout.search.keywords import Hit

if TYPE_CHECKING:
    import faiss

StoredVectors = Callable[[Document], bytes | None]

_RECORD = np.dtype([("passage", "<u4"), ("vector", "<f2", DIMENSIONS)])
_FIGURES = re.compile(r"[-$¥(（]*\d[\d,.]*[%)）]*|[|—]")
_FEWEST_CHARACTERS = 12
_CACHED_VECTORS = 100_000  # 77 MB


def embed(passages: Sequence[Passage], encoder: Encoder) -> bytes:
    gists = {passage.number: text for passage in passages if len(text := gist(passage)) >= _FEWEST_CHARACTERS}
    records = np.zeros(len(gists), _RECORD)
    records["passage"] = list(gists)
    records["vector"] = encoder.encode(list(gists.values()))
    return records.tobytes()


def gist(passage: Passage) -> str:
    """The heading and the words. Figures mean nothing to the encoder, and are most of a table's tokens."""
    heading = "".join(passage.section[-1:])
    text = passage.text if passage.text.startswith(heading) else f"{heading}: {passage.text}"
    return " ".join(_FIGURES.sub(" ", text).split())


class _Loaded(NamedTuple):
    vectors: "faiss.Index"
    passages: NDArray[np.uint32]


class VectorCache:
    """One exact index a document, so a search can reach nothing outside its scope. The least used are dropped."""

    def __init__(self, capacity: int = _CACHED_VECTORS) -> None:
        self._capacity = capacity
        self._loaded: OrderedDict[tuple[str, int], _Loaded] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def search(self, vector: Vectors, documents: Sequence[Document], stored: StoredVectors, limit: int) -> list[Hit]:
        hits: list[Hit] = []
        for document in documents:
            if loaded := self._load(document, stored):
                scores, rows = loaded.vectors.search(vector.reshape(1, -1), min(limit, len(loaded.passages)))
                found = zip(loaded.passages[rows[0]].tolist(), scores[0].tolist(), strict=True)
                hits += [Hit(document.id, number, score) for number, score in found]
        return sorted(hits, key=lambda hit: -hit.score)[:limit]

    def forget(self, document_id: str) -> None:
        with self._lock:
            for key in [key for key in self._loaded if key[0] == document_id]:
                self._size -= len(self._loaded.pop(key).passages)

    def _load(self, document: Document, stored: StoredVectors) -> _Loaded | None:
        key = document.id, document.edition
        with self._lock:
            if key in self._loaded:
                self._loaded.move_to_end(key)
                return self._loaded[key]
        if not (data := stored(document)):
            return None
        loaded = _derive(data)
        with self._lock:
            if key not in self._loaded:
                self._loaded[key] = loaded
                self._size += len(loaded.passages)
            while self._size > self._capacity:
                self._size -= len(self._loaded.popitem(last=False)[1].passages)
        return loaded


def _derive(data: bytes) -> _Loaded:
    import faiss

    faiss.omp_set_num_threads(1)
    records = np.frombuffer(data, _RECORD)
    index = faiss.IndexScalarQuantizer(DIMENSIONS, faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT)
    index.add(records["vector"].astype(np.float32))
    return _Loaded(index, records["passage"].copy())
