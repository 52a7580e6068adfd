"""Sentence vectors for Chinese and English, on one core and without torch."""

import json
import shutil
import threading
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from tieout.domain.errors import TieoutError, Unavailable

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DIMENSIONS = 384
Vectors = NDArray[np.float32]
Stamp = tuple[int, int, int] | None
"""A file's inode, size and time; None if it is gone."""

_TOKENIZER = "sentencepiece.bpe.model"
_FILES = ["config.json", "model.safetensors", _TOKENIZER]
_MAPPED = "tokens.bin"
_BUILT = ("model.onnx", _MAPPED, _TOKENIZER)
_CHECKSUMS = "checksums.json"
_MOST_TOKENS = 128  # What the model was trained on.
_MOST_CHARACTERS = 1000
_START, _END, _UNKNOWN = 0, 2, 3  # The model's own ids. Those of all other pieces are SentencePiece's plus one.
_RETRY_SECONDS = 600
_REMEDY = "Set HF_ENDPOINT to a mirror, or copy the models folder from a machine that has it."


class Encoder:
    """Thread-safe. Loads on first use."""

    def __init__(self, models_folder: Path) -> None:
        self._folder = models_folder / "multilingual-minilm-int8"
        self._lock = threading.Lock()
        self._loaded: tuple[Any, Any] | None = None
        self._mapped: Stamp = None
        self._judged: tuple[list[Stamp], bool] = [], False
        self._next_try = 0.0

    @property
    def is_fetched(self) -> bool:
        return self._folder.exists()

    @property
    def has_failed(self) -> bool:
        """Whether it was found damaged when last looked at, and cannot run."""
        return self._loaded is None and bool(self._judged[0]) and not self._judged[1]

    def is_sound(self) -> bool:
        """Whether its files are all there, and as they were built."""
        if (stamps := [_stamp(self._folder / name) for name in _BUILT]) != self._judged[0]:
            self._judged = stamps, all(stamps) and _is_sound(self._folder)
        return self._judged[1]

    def prepare(self) -> None:
        """Downloads and converts the model, unless a sound one is there. Nothing else needs the network."""
        if self.is_sound():
            return
        self._folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self._folder.with_suffix(".lock")):
            if not self.is_sound():
                _build(self._folder)

    def mend(self) -> None:
        """As `prepare`, but after a failure only now and then."""
        if not self.is_sound() and time.monotonic() >= self._next_try:
            self._next_try = time.monotonic() + _RETRY_SECONDS
            self.prepare()
            self._next_try = 0

    def encode(self, texts: Sequence[str]) -> Vectors:
        """A vector of unit length for each text. One text a run: no padding, and no effect of one on another."""
        vectors = np.zeros((len(texts), DIMENSIONS), np.float32)
        for row, text in enumerate(texts):
            tokenizer, session = self._load()
            pieces = tokenizer.encode(text[:_MOST_CHARACTERS])[: _MOST_TOKENS - 2]
            ids = [_START, *(piece + 1 if piece else _UNKNOWN for piece in pieces), _END]
            vector = session.run(None, {"ids": np.array([ids], np.int64)})[0][0]
            vectors[row] = vector / np.linalg.norm(vector)
        return vectors

    def pieces(self) -> list[str]:
        """All that its tokenizer cuts text into, the commonest first."""
        tokenizer, _ = self._load()
        return [tokenizer.id_to_piece(at) for at in range(tokenizer.get_piece_size())]

    def __reduce__(self) -> tuple[Callable[[Path], "Encoder"], tuple[Path]]:
        """Sent to another process, it loads there, once."""
        return _in_this_process, (self._folder.parent,)

    def _load(self) -> tuple[Any, Any]:
        with self._lock:
            # A mapped file may be deleted, but reading one that was cut short would kill the process.
            if self._loaded is None or _stamp(self._folder / _MAPPED) not in (self._mapped, None):
                if self._loaded is None and not self.is_fetched:
                    self.mend()
                self._loaded = None
                if not self.is_sound():
                    raise Unavailable(f"{MODEL} is missing or damaged on this machine. {_REMEDY}")
                self._mapped = _stamp(self._folder / _MAPPED)
                self._loaded = _tokenizer(self._folder), open_session(self._folder)
            return self._loaded


@cache
def _in_this_process(models_folder: Path) -> Encoder:
    return Encoder(models_folder)


def _stamp(file: Path) -> Stamp:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _checksums(folder: Path) -> str:
    sums = dict.fromkeys(_BUILT, 0)
    for name in _BUILT:
        with (folder / name).open("rb") as file:
            while chunk := file.read(1 << 20):
                sums[name] = zlib.crc32(chunk, sums[name])
    return json.dumps(sums)


def _is_sound(folder: Path) -> bool:
    """A model with no checksums beside it has to load, and then gets them."""
    try:
        with suppress(FileNotFoundError, ValueError):
            return bool(json.loads((folder / _CHECKSUMS).read_bytes()) == json.loads(_checksums(folder)))
        _tokenizer(folder), open_session(folder)
    except Exception:  # The two libraries raise classes of their own.
        return False
    with suppress(OSError):  # A prepared folder may be read-only.
        (folder / _CHECKSUMS).write_text(_checksums(folder))
    return True


def _build(folder: Path) -> None:
    source = _download(afresh=False)
    try:
        _convert(source, folder)
    except Exception:  # The download that was kept may be damaged too.
        _convert(_download(afresh=True), folder)


def _download(afresh: bool) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(MODEL, allow_patterns=_FILES, force_download=afresh))
    except Exception as error:
        raise TieoutError(f"Could not download {MODEL} ({error}). {_REMEDY}") from error


def _convert(source: Path, folder: Path) -> None:
    from tieout.inference import graph

    draft = folder.with_suffix(".partial")
    draft.mkdir(exist_ok=True)
    graph.build(source, draft)
    shutil.copyfile(source / _TOKENIZER, draft / _TOKENIZER)
    _tokenizer(draft)
    (draft / _CHECKSUMS).write_text(_checksums(draft))
    shutil.rmtree(folder, ignore_errors=True)
    draft.rename(folder)


def _tokenizer(folder: Path) -> Any:
    # The same ids as `tokenizers` gives from tokenizer.json, in a fifth of the memory.
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(model_proto=(folder / _TOKENIZER).read_bytes())


def open_session(folder: Path) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Runs on the caller's thread, with no pool to spin.
    options.inter_op_num_threads = 1
    options.graph_optimization_level = (
        onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    )  # Already fused where it pays.
    return onnxruntime.InferenceSession(folder / "model.onnx", options, providers=["CPUExecutionProvider"])
