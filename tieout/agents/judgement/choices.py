"""The figures that would decide a judgement, from its subject and the metrics that it names."""

from tieout.agents.judgement.cues import Subject
from tieout.domain.query import Measure
from tieout.finance.formulas import FORMULAS, inputs
from tieout.finance.metrics import METRICS
from tieout.finance.queries import built_in

Choice = tuple[Measure, ...]


def choices_for(subject: Subject, named: Choice, said: set[str]) -> tuple[Choice, ...]:
    """A ratio that the asker names decides alone. Other metrics choose among the subject's, or else join them."""
    stored = built_in.alternatives(subject["query"]) if "query" in subject else ()
    choices = [tuple(Measure(metric=key) for key in each) for each in (*stored, *subject.get("rests_on", ()))]
    if any(each.qualifiers for each in named):
        parts = (_share(each, each.metric) if "sharing" in said and each.qualifiers else each for each in named)
        return () if choices else (tuple(parts),)
    if not choices and len(named) == 1 and "sizing" in said and (whole := _whole(named[0])):
        return (*named, _share(named[0], whole)), named
    if not choices:
        return (named,) if named else ()
    if ratios := tuple(filter(is_ratio, named)):
        return (ratios,)
    return tuple(_joined(choice, named) for choice in choices)


def _share(part: Measure, whole: str | None) -> Measure:
    return Measure(part.text, op="percent", args=(part, Measure(metric=whole)))


def _whole(measure: Measure) -> str | None:
    metric = METRICS.get(measure.metric or "")
    if metric is None or metric.unit != "money" or metric.id == "total_assets":
        return None
    return "total_assets" if metric.instant else "revenue" if metric.cost else None


def _joined(choice: Choice, named: Choice) -> Choice:
    keys = [each.metric for each in named]
    if fitting := tuple(each for each in choice if keys and is_ratio(each) and _inputs(each).issuperset(keys)):
        return fitting
    return (*choice, *(each for each in named if not any(each.metric in _inputs(other) for other in choice)))


def _inputs(measure: Measure) -> frozenset[str | None]:
    return frozenset((measure.metric, *inputs(measure.metric or "")))


def is_ratio(measure: Measure) -> bool:
    key = measure.metric or ""
    is_printed_rate = key in METRICS and METRICS[key].unit == "percent"
    return is_printed_rate or (key in FORMULAS and FORMULAS[key].ways[0].op == "divide")
