"""Trains the parser, which needs torch:  uv run --with torch python -m eval.parser.train"""

from pathlib import Path

import click
import numpy as np
import torch

from eval.parser import examples
from eval.parser.__main__ import measure
from eval.parser.fitting import Corpus, Tagger, fit
from tieout.agents.parser import MOST_TOKENS
from tieout.agents.parser.network import WEIGHTS
from tieout.inference.encoder import Encoder
from tieout.runtime.folder import cache_folder

_WORDED_FOR_EACH_PASS = 30_000
"""The ordinary questions are few, so they are gone through once for each so many that are worded."""


@click.command()
@click.option("--examples", "count", default=180_000, help="How many questions to word from the seeds.")
@click.option("--epochs", default=5)
@click.option("--hold-out", default=0, help="The percentage of seeds to keep from training.")
@click.option("--out", default=WEIGHTS, type=click.Path(path_type=Path))
def train(count: int, epochs: int, hold_out: int, out: Path) -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    ordinary = [each for name, each in examples.ordinary() if not name.endswith("_test")]
    all_of = (*examples.worded(count, 0, range(hold_out, 100)), *ordinary * max(1, count // _WORDED_FOR_EACH_PASS))
    encoder = Encoder(cache_folder() / "models")
    corpus = Corpus([each for each in all_of if 0 < len(each.tokens) <= MOST_TOKENS], encoder)
    tagger = Tagger(corpus)
    for epoch, loss in enumerate(fit(tagger, corpus.rows, epochs), 1):
        click.echo(f"Epoch {epoch}: loss {loss:.3f}")
    np.savez_compressed(out, **tagger.exported())
    click.get_current_context().invoke(measure, weights=out, held_out=hold_out, calibrate=out == WEIGHTS)


if __name__ == "__main__":
    train()
