"""Measures the parser on the written questions that it was not trained on:  python -m eval.parser"""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np

from eval.parser import calibration, examples, scoring
from eval.parser.scoring import ASKED, LOOKED_UP, MISSED, RIGHT, WRONG, Judged
from tieout.agents.parser import SURE
from tieout.agents.parser.confidence import CALIBRATION
from tieout.agents.parser.network import WEIGHTS, Network
from tieout.finance.words import language_of
from tieout.inference.encoder import Encoder
from tieout.runtime.folder import cache_folder

_WORDED = 1000


@click.command()
@click.option("--weights", default=WEIGHTS, type=click.Path(exists=True, path_type=Path))
@click.option("--held-out", default=0, help="Also word questions from this percentage of the seeds, as kept by train.")
@click.option("--calibrate", is_flag=True, help="Write the confidence's weights.")
def measure(weights: Path, held_out: int, calibrate: bool) -> None:
    network, encoder = Network(dict(np.load(weights))), Encoder(cache_folder() / "models")
    judged = list(scoring.written(scoring.cases("test"), network, encoder))
    runnable = [each for each in judged if each.could_run]
    signs = np.array([(each.parsed.odds, 1) for each in runnable], float)
    is_right = np.array([each.is_first for each in runnable])
    if calibrate:
        fitted = dict(zip(("slope", "intercept"), calibration.fitted(signs, is_right).round(3).tolist(), strict=True))
        CALIBRATION.write_text(json.dumps(fitted) + "\n", "utf-8")
    sureness = dict(zip(map(id, runnable), calibration.cross_validated(signs, is_right), strict=True))
    for language in examples.LANGUAGES:
        own = [each for each in judged if language_of(each.text) == language]
        _report(language, own, [sureness.get(id(each), 0) >= SURE for each in own])
    for least in sorted({0.5, 0.7, 0.8, 0.9, SURE}):
        _report(f"sure from {least}", judged, [sureness.get(id(each), 0) >= least for each in judged])
    if held_out:
        worded = list(scoring.worded(examples.worded(_WORDED, 1, needing=range(held_out)), network, encoder))
        _report("held-out seeds", worded, [each.parsed.is_likely for each in worded])


def _report(name: str, judged: Sequence[Judged], is_sure: Sequence[bool]) -> None:
    verdicts = [(each.meant is not None, each.verdict(sure)) for each, sure in zip(judged, is_sure, strict=True)]
    queries, others = (Counter(verdict for has, verdict in verdicts if has == wanted) for wanted in (True, False))
    counts = ", ".join(f"{queries[verdict]} {verdict}" for verdict in (RIGHT, WRONG, ASKED, LOOKED_UP, MISSED))
    first = sum(each.is_first for each in judged)
    click.echo(f"{name}: of {queries.total()}, {counts}; first reading right {first}. ", nl=False)
    click.echo(f"Of {others.total()} with no query, {others[WRONG]} answered.")


if __name__ == "__main__":
    measure()
