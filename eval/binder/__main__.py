"""Trains the binder and prints how it does on companies that it never saw: `python -m eval.binder WORKSPACE`.

The workspace, in the data folder that TIEOUT_DATA names, holds the reports. docs/binding.md says which.
"""

from collections.abc import Sequence
from random import Random

import click
import numpy as np

from eval.binder import vocabulary
from eval.binder.corpus import Corpus
from eval.binder.training import Training, Tried
from tieout.agents.binder.learned.lexicon import Vocabulary
from tieout.agents.binder.learned.library import SURE
from tieout.agents.binder.learned.scorer import VOCABULARY, WEIGHTS
from tieout.runtime.parts import open_index, open_store
from tieout.runtime.settings import Settings


@click.command()
@click.argument("workspace")
@click.option("--generated", default=7000, show_default=True, help="How many questions to generate.")
@click.option("--words", is_flag=True, help="Work out the word vectors again too.")
@click.option("--curve", is_flag=True, help="Also train on shares of the examples.")
def main(workspace: str, generated: int, words: bool, curve: bool) -> None:
    settings = Settings()
    corpus = Corpus(open_store(settings).workspace(workspace))
    if words:
        np.savez_compressed(VOCABULARY, **vocabulary.build(corpus, open_index(settings, click.echo).encoder))
    training = Training(corpus, Vocabulary(np.load(VOCABULARY)), generated)
    for share in (0.03, 0.1, 0.3) if curve else ():
        some = Random(0).sample(training.lists, int(share * len(training.lists)))
        show(f"{len(some):,} examples", training.cross_validate(some))
    tried = training.cross_validate(training.lists)
    show(f"{len(training.lists):,} examples", tried)
    np.savez_compressed(WEIGHTS, **training.weights(tried))


def show(title: str, tried: Sequence[Tried]) -> None:
    """Of the questions worded by hand. The first two shares are of those whose figure was read from the report."""
    click.echo(title)
    for language in ("English", "Chinese"):
        own = [each for each in tried if each.listed.read.example.text.isascii() == (language == "English")]
        whole = [each for each in own if each.listed.is_whole]
        printed = [each for each in whole if each.listed.read.gold]
        shares = {
            "first": [each.rights[0] for each in printed],
            "in three": [any(each.rights) for each in printed],
            "sure": [each.confidence >= SURE for each in printed],
            "right when sure": [each.rights[0] for each in whole if each.confidence >= SURE],
            "sure with the gold removed": [each.confidence >= SURE for each in own if not each.listed.is_whole],
        }
        click.echo(f"  {language}, {len(printed):,}: " + ", ".join(f"{k} {np.mean(v):.1%}" for k, v in shares.items()))


if __name__ == "__main__":
    main()
