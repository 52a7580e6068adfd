"""The parser's network in torch, its training, and its weights as `tieout.agents.parser.network` reads them."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from eval.parser.examples import Example
from tieout.agents.parser.features import SPELLING, describe
from tieout.agents.parser.labels import IDLE, OF_QUERY, ROLES, Kind
from tieout.agents.parser.network import LAYERS
from tieout.inference.encoder import DIMENSIONS, Encoder

WIDTH, HIDDEN, BATCH = 96, 128, 64
_RATE, _UNKNOWN = 4e-3, -100
_STEPS = 32
"""The two large tables are rounded to this many steps a unit, which halves the file."""
# How often a token's spelling, one feature of it, or its meaning is hidden.
_HIDE_SPELLING, _HIDE_FEATURE, _HIDE_MEANING = 0.12, 0.15, 0.08


class Row(NamedTuple):
    features: NDArray[np.int64]
    counts: NDArray[np.int64]
    """Of features, by token."""
    words: NDArray[np.int64]
    kinds: NDArray[np.bool_]
    roles: NDArray[np.int64]
    opens: NDArray[np.int64]


class Corpus:
    """Examples as numbers. Word 0 is none."""

    def __init__(self, examples: Sequence[Example], encoder: Encoder) -> None:
        seen = [describe(each.text, each.tokens) for each in examples]
        counts = Counter(name for tokens in seen for token in tokens for name in token.features)
        self.features = [name for name, count in counts.items() if count > 7 or name[0] != SPELLING]
        self.words = sorted({token.word for tokens in seen for token in tokens} | {""})
        tagged = (zip(tokens, each.roles, strict=False) for each, tokens in zip(examples, seen, strict=True))
        self.uses = sorted({f"{token.word} {role}" for pairs in tagged for token, role in pairs if token.word})
        vectors = encoder.encode(self.words)
        self.centre, self.spread = vectors.mean(axis=0), vectors.std()
        self.meanings = torch.from_numpy((vectors - self.centre) / self.spread)
        self.is_spelling = torch.tensor([name[0] == SPELLING for name in self.features])
        features, words = ({name: at for at, name in enumerate(names)} for names in (self.features, self.words))
        self.rows = []
        for example, tokens in zip(examples, seen, strict=True):
            known = [[features[name] for name in token.features if name in features] for token in tokens]
            marks = list(zip(example.roles, example.opens, strict=True)) or [(IDLE, False)] * len(tokens)
            self.rows.append(
                Row(
                    np.array([each for token in known for each in token]),
                    np.array([len(token) for token in known]),
                    np.array([words[token.word] for token in tokens]),
                    np.array([kind in example.kinds for kind in Kind]),
                    np.array([ROLES.index(role) if example.roles else _UNKNOWN for role, _ in marks]),
                    np.array([_UNKNOWN if role in (IDLE, *OF_QUERY) else int(opens) for role, opens in marks]),
                )
            )


class Tagger(nn.Module):
    def __init__(self, corpus: Corpus) -> None:
        super().__init__()
        self.corpus = corpus
        self.by_feature = nn.EmbeddingBag(len(corpus.features), WIDTH, mode="sum", sparse=True)
        nn.init.normal_(self.by_feature.weight, std=0.05)
        self.meaning = nn.Linear(DIMENSIONS, WIDTH)
        self.lstm = nn.LSTM(WIDTH, HIDDEN, LAYERS, batch_first=True, bidirectional=True)
        sizes = {"kind": len(Kind), "role": len(ROLES), "opens": 2}
        self.heads = nn.ModuleDict({name: nn.Linear(2 * HIDDEN, size) for name, size in sizes.items()})

    def loss(self, rows: Sequence[Row]) -> Tensor:
        """Of rows of one length, which need no padding."""
        features, counts, words, kinds, roles, opens = (
            torch.from_numpy(np.concatenate(x)) for x in zip(*rows, strict=True)
        )
        hidden = (torch.rand(len(counts)) < _HIDE_SPELLING).repeat_interleave(counts)
        hidden = (hidden | (torch.rand(len(features)) < _HIDE_FEATURE)) & self.corpus.is_spelling[features]
        tokens = self.by_feature(features, counts.cumsum(0) - counts, (~hidden).float())
        is_meant = (words > 0) & (torch.rand(len(words)) > _HIDE_MEANING)
        with torch.autocast("cpu", torch.bfloat16):
            tokens = tokens + self.meaning(self.corpus.meanings[words]) * is_meant[:, None]
            states = _dropped(self.lstm(_dropped(tokens).view(len(rows), -1, WIDTH))[0])
            by_kind = self.heads["kind"](states.amax(1)).float().log_softmax(1)
            by_role, by_opens = (self.heads[name](states.flatten(0, 1)).float() for name in ("role", "opens"))
        of_kinds = -by_kind.masked_fill(~kinds.view(len(rows), -1), -1e4).logsumexp(1).sum()
        of_roles = functional.cross_entropy(by_role, roles, reduction="sum")
        return (2 * of_kinds + of_roles + functional.cross_entropy(by_opens, opens, reduction="sum")) / BATCH

    @torch.no_grad()
    def exported(self) -> dict[str, NDArray[Any]]:
        corpus, weights = self.corpus, {"by_feature": (self.by_feature.weight * _STEPS).round() / _STEPS}
        weights["by_word"] = (self.meaning(corpus.meanings[1:]) * _STEPS).round() / _STEPS
        weights["meaning"] = self.meaning.weight.T / float(corpus.spread)
        weights["meaning_bias"] = self.meaning.bias - torch.from_numpy(corpus.centre) @ weights["meaning"]
        for name, head in self.heads.items():
            weights |= {name: head.get_parameter("weight").T, f"{name}_bias": head.get_parameter("bias")}
        for layer in range(LAYERS):
            inputs, recurrent, bias, more = (
                [_regated(self.lstm.get_parameter(f"{name}_l{layer}{way}")) for way in ("", "_reverse")]
                for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
            )
            weights |= {f"lstm{layer}": torch.cat(inputs).T, f"lstm{layer}_bias": torch.cat(bias) + torch.cat(more)}
            weights[f"recurrent{layer}"] = torch.stack([each.T for each in recurrent])
        arrays = {name: np.ascontiguousarray(each.detach().numpy(), np.float16) for name, each in weights.items()}
        names = {"features": corpus.features, "words": corpus.words[1:], "uses": corpus.uses}
        return {name: np.array(each) for name, each in names.items()} | arrays


def fit(tagger: Tagger, rows: Sequence[Row], epochs: int) -> Iterator[float]:
    """Gives each epoch's mean loss as it ends."""
    chance, by_length = random.Random(0), defaultdict(list)
    for row in rows:
        by_length[len(row.words)].append(row)
    dense = [each for name, each in tagger.named_parameters() if not name.startswith("by_feature")]
    optimisers = torch.optim.AdamW(dense, fused=True), torch.optim.SparseAdam(tagger.by_feature.parameters())
    for epoch in range(epochs):
        for alike in by_length.values():
            chance.shuffle(alike)
        batches = [alike[at : at + BATCH] for alike in by_length.values() for at in range(0, len(alike), BATCH)]
        chance.shuffle(batches)
        total = 0.0
        for step, batch in enumerate(batches, 1):
            done = (epoch + step / len(batches)) / epochs
            loss = tagger.loss(batch)
            loss.backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(dense, 5)
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = _RATE * min(done * 30, 1.02 - done)
                optimiser.step()
                optimiser.zero_grad()
            total += loss.item()
        yield total / len(batches)


def _dropped(values: Tensor) -> Tensor:
    """Dropout with one mask for all tokens, which costs a fraction of one for each."""
    return values * functional.dropout(torch.ones(values.shape[-1], dtype=values.dtype), 0.1)


def _regated(weights: Tensor) -> Tensor:
    into, forget, cell, out = weights.chunk(4)
    return torch.cat([into / 2, forget / 2, out / 2, cell])
