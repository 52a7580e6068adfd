"""Totals, release gates and the risk-coverage plot."""

import statistics
from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

from eval.accuracy.cases import Case
from eval.accuracy.scoring import ABSTAINED, RIGHT, WRONG, is_offered


@dataclass
class Result:
    case: Case
    answer: dict
    verdict: str
    seconds: float
    blame: str | None = None
    bound: list[bool] = field(default_factory=list)
    context_f1: float | None = None
    rank: int | None = None


def _share(flags) -> float | None:
    flags = list(flags)
    return round(100 * sum(flags) / len(flags), 1) if flags else None


def totals(results: list[Result]) -> dict:
    """Shares are in percent."""
    numeric = [result for result in results if result.case.kind == "number"]
    paged = [result for result in results if result.context_f1 is not None]
    routed = [result for result in results if result.case.route]
    refused = {
        to_refuse: [r.answer["route"] == "refuse" for r in results if (r.case.route == "refuse") == to_refuse]
        for to_refuse in (True, False)
    }
    milliseconds = sorted(result.seconds * 1000 for result in results)
    return {
        "questions": len(results),
        **{verdict: _share(result.verdict == verdict for result in results) for verdict in (RIGHT, WRONG, ABSTAINED)},
        "right_or_offered": _share(each.verdict == RIGHT or is_offered(each.case, each.answer) for each in results),
        "numeric_questions": len(numeric),
        **{f"numeric_{verdict}": _share(result.verdict == verdict for result in numeric) for verdict in (RIGHT, WRONG)},
        "figures_for_unanswerable": sum(r.verdict == WRONG for r in results if r.case.kind == "unanswerable"),
        "citation_binding": _share(bound for result in results for bound in result.bound),
        "page_recall_at_5": _share(result.rank is not None and result.rank <= 5 for result in paged),
        "mrr": _share(1 / result.rank if result.rank else 0 for result in paged),
        "context_f1": _share(result.context_f1 for result in paged),
        "routing": _share(result.answer["route"] == result.case.route for result in routed),
        "false_refusals": _share(refused[False]),
        "missed_refusals": _share(not flag for flag in refused[True]),
        "median_ms": round(statistics.median(milliseconds), 1),
        "p95_ms": round(milliseconds[int(0.95 * len(milliseconds))], 1),
        "misses": dict(Counter(result.blame for result in results if result.blame).most_common()),
    }


def broken_gates(measured: dict, gates: dict) -> list[str]:
    low = [
        name for name, floor in gates.get("at_least", {}).items() if measured[name] is None or measured[name] < floor
    ]
    high = [name for name, cap in gates.get("at_most", {}).items() if measured[name] is None or measured[name] > cap]
    limits = gates.get("at_least", {}) | gates.get("at_most", {})
    return [f"{name} is {measured[name]}; the gate is {limits[name]}" for name in low + high]


def plot_risk_coverage(results: list[Result], path: Path) -> None:
    """How the share of wrong figures grows as ever less confident ones are given."""
    from matplotlib.figure import Figure

    numeric = [result for result in results if result.case.kind == "number"]
    given = [result for result in numeric if result.verdict != ABSTAINED]
    given.sort(key=lambda result: -min(claim["confidence"] for claim in result.answer["claims"]))
    wrong = accumulate(result.verdict == WRONG for result in given)
    points = [(100 * count / len(numeric), 100 * errors / count) for count, errors in enumerate(wrong, 1)]
    figure = Figure(figsize=(5, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.plot([x for x, _ in points], [y for _, y in points])
    axes.set(xlabel="Numeric questions answered (%)", ylabel="Wrong among them (%)", xlim=(0, 100), ylim=(0, None))
    figure.savefig(path, dpi=130)
