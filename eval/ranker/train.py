"""Trains the ranker on the public sets in DATA, and reports how it does on them by cross-validation."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np

from eval.accuracy.scoring import ABSTAINED, RIGHT, WRONG
from eval.ranker.dialogues import PUBLIC_SETS, Dialogue, generated, public
from eval.ranker.fitting import Recipe, Rows, fit, listwise, pointwise
from eval.ranker.labels import Example, Gold, after, label, scene_of
from tieout.agents.planner.ranker import may_answer
from tieout.agents.planner.ranker.candidates import Candidate, Enumerator
from tieout.agents.planner.ranker.features import Describer
from tieout.agents.planner.ranker.features.relevance import describe_facts
from tieout.agents.planner.ranker.model import WEIGHTS, Choice, Model, best_of, sigmoid
from tieout.agents.planner.ranker.scene import Scene
from tieout.agents.planner.ranker.scorer import Features, Scorer, matrix

FOLDS = 4
GENERATED_WEIGHT = 0.4
_DEEP = {"learning_rate": 0.09, "num_leaves": 24, "max_depth": 7, "lambda_l2": 4, "min_sum_hessian_in_leaf": 0.3}
_UNACCOUNTED = ("left", "left_to_rivals", "left_beside_label", "unknown_beside_label", "qualifiers_left", "cues_unmet")
FACTS = Recipe(pointwise, _DEEP | {"num_iterations": 140, "feature_fraction": 0.3}, units=64, epochs=14, dropout=0.15)
PROGRAMS = Recipe(
    listwise,
    _DEEP | {"num_iterations": 250, "feature_fraction": 0.18},
    units=96,
    epochs=20,
    dropout=0.25,
    rising=(
        *("least_relevance", "mean_relevance", "lead", "lead_ratio", "least_precision", "years_held"),
        *("cover", "own_cover", "near_cover", "cues_met", "first_cue_met", "rules_agree"),
    ),
    falling=(*_UNACCOUNTED, "left_in_table", "time_left", "years_outside", "unprompted"),
)
CONFIDENCE = Recipe(
    pointwise,
    {"num_iterations": 120, "learning_rate": 0.04, "num_leaves": 5, "feature_fraction": 0.3, "lambda_l2": 10},
    units=16,
    epochs=4,
    dropout=0.3,
    falling=(*_UNACCOUNTED, "runner_up"),
)


class Stage(NamedTuple):
    scorers: list[Scorer]
    """One for each fold, trained without it, and last the one trained on everything."""
    scores: list[np.ndarray]
    """For each example, from the scorer that did not see it."""


class Attempt(NamedTuple):
    source: str
    gold: Gold
    scene: Scene
    choice: Choice | None
    confidence: float

    @property
    def given(self) -> bool:
        return bool(self.choice and may_answer(self.choice, self.confidence, self.scene))


def fold_of(dialogue: Dialogue) -> int:
    return zlib.adler32(dialogue.group.encode()) % FOLDS


class Table:
    """Gathers feature rows example by example."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.parts: list[tuple[np.ndarray, ...]] = []
        self.folds: list[int] = []

    def add(self, example: Example, rows: Sequence[Features], labels: Sequence[bool], counts: Any = True) -> None:
        """`counts` says how much each row counts; one that does not is still scored."""
        self.names = self.names or list(rows[0])
        weight = GENERATED_WEIGHT if example.dialogue.source.startswith("generated") else 1
        weights, numbers = np.ones(len(rows)) * weight * counts, np.full(len(rows), len(self.parts))
        self.parts.append((matrix(rows, self.names), np.array(labels, float), weights, numbers))
        self.folds.append(fold_of(example.dialogue))

    def train(self, recipe: Recipe, start_at: str | None = None) -> Stage:
        table, labels, weights, question = map(np.concatenate, zip(*self.parts, strict=True))
        start = table[:, self.names.index(start_at)] if start_at else np.zeros(len(table))
        rows, folds = Rows(table, labels, weights, question, start), np.array(self.folds)[question]
        scorers = [fit(rows.where((folds != fold) & (weights > 0)), self.names, recipe) for fold in range(FOLDS + 1)]
        scored = zip(self.parts, self.folds, np.split(start, np.flatnonzero(np.diff(question)) + 1), strict=True)
        return Stage(scorers, [start + scorers[fold].score_table(part[0]) for part, fold, start in scored])


def train_facts(examples: Sequence[Example]) -> Stage:
    table = Table()
    for example in examples:
        meant = example.meant.matches if example.meant else ()
        figures = {match.fact.quantity.amount for match in meant}
        # The same figure printed elsewhere is no wrong choice.
        counts = [
            bool(meant) and (m in meant or m.fact.quantity.amount not in figures) for m in example.scene.shortlist
        ]
        labels = [match in meant for match in example.scene.shortlist]
        table.add(example, describe_facts(example.scene), labels, np.array(counts))
    return table.train(FACTS)


def train_programs(examples: Sequence[Example], facts: Stage) -> tuple[Stage, list[Choice]]:
    table, lists = Table(), []
    for example, scores in zip(examples, facts.scores, strict=True):
        example.scene.rank(sigmoid(scores).tolist())
        lists.append(candidates := Enumerator(example.scene).candidates())
        rows = list(map(Describer(example.scene).describe, candidates))
        labels = list(map(example.gold.fits, candidates))
        # Where nothing fits a gold figure, the gold is often at fault.
        table.add(example, rows, labels, 1 if any(labels) or example.gold.case.kind != "number" else 0.3)
    stage = table.train(PROGRAMS)
    scored = zip(examples, lists, stage.scores, strict=True)
    return stage, [best_of(candidates, scores, Describer(each.scene)) for each, candidates, scores in scored]


def train_confidence(examples: Sequence[Example], choices: Sequence[Choice]) -> Stage:
    table = Table()
    for example, choice in zip(examples, choices, strict=True):
        is_right = example.gold.verdict(choice.candidate) == RIGHT
        table.add(example, [choice.features], [is_right])
    return table.train(CONFIDENCE, start_at="odds")


def converse(dialogue: Dialogue, model: Model) -> Iterator[Attempt]:
    """Each turn follows the model's own answers, as it would in use."""
    conversation = None
    for question in dialogue.turns:
        scene = scene_of(dialogue, question, conversation)
        attempt = Attempt(dialogue.source, Gold(question, dialogue.source), scene, *(model.choose(scene) or (None, 0)))
        yield attempt
        given: Candidate | None = attempt.choice.candidate if attempt.choice and attempt.given else None
        conversation = after(scene, given)


def with_gaps(dialogues: Sequence[Dialogue]) -> Iterator[Example]:
    """Conversations again, from a turn on that went unanswered."""
    for number, dialogue in enumerate(each for each in dialogues if len(each.turns) > 1 and each.source in PUBLIC_SETS):
        gap = number % min(len(dialogue.turns) - 1, 2)
        yield from islice(label(dialogue, {gap}), gap + 1, gap + 3)


def train(dialogues: Sequence[Dialogue]) -> tuple[Model, list[Attempt]]:
    """The model, and an attempt at every question by a model that never saw its document."""
    labelled = [example for dialogue in dialogues for example in label(dialogue)]
    examples = [example for example in (*labelled, *with_gaps(dialogues)) if example.scene.matches]
    facts = train_facts(examples)
    programs, choices = train_programs(examples, facts)
    confidence = train_confidence(examples, choices)
    models = list(map(Model, facts.scorers, programs.scorers, confidence.scorers))
    chosen = {id(e): (c, sigmoid(s)[0]) for e, c, s in zip(examples, choices, confidence.scores, strict=True)}
    alone = [example for example in labelled if len(example.dialogue.turns) == 1]
    attempts = [Attempt(e.dialogue.source, e.gold, e.scene, *chosen.get(id(e), (None, 0))) for e in alone]
    attempts += [turn for each in dialogues if len(each.turns) > 1 for turn in converse(each, models[fold_of(each)])]
    return models[-1], attempts


def report(attempts: Sequence[Attempt]) -> Iterator[str]:
    tallies: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for attempt in attempts:
        verdict = attempt.gold.verdict(attempt.choice.candidate) if attempt.choice else None
        tally = tallies[attempt.source, attempt.gold.case.kind]
        rightly_declined = attempt.gold.case.kind == "unanswerable" and not attempt.given
        tally.update({"all": 1, "guessed": verdict == RIGHT})
        tally[verdict if attempt.given else RIGHT if rightly_declined else ABSTAINED] += 1
    yield f"{'set':14}{'kind':14}{'questions':>10}{'right':>8}{'wrong':>8}{'right if never abstaining':>27}"
    for (source, kind), tally in sorted(tallies.items()):
        right, wrong, guessed = (tally[name] / tally["all"] for name in (RIGHT, WRONG, "guessed"))
        yield f"{source:14}{kind:14}{tally['all']:10}{right:8.1%}{wrong:8.1%}{guessed:27.1%}"


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), default=WEIGHTS, help="Where to write the weights.")
def main(data: Path, out: Path) -> None:
    dialogues = list(public(data))
    model, attempts = train(dialogues + list(generated(dialogues)))
    model.save(out)
    click.echo("\n".join(report(attempts)))


if __name__ == "__main__":
    main()
