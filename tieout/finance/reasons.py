"""Why a figure is declined, in the asker's language."""

from tieout.domain.errors import Declined
from tieout.finance import metrics
from tieout.finance.vocabulary import load

_LONGEST_LABEL = 80


def declined(reason: str, language: str, key: str, row: str = "") -> Declined:
    """`key` is the metric or formula at fault, and `row` a label as printed."""
    label = " ".join(metrics.bare(row).split())[:_LONGEST_LABEL]
    return Declined(load("wording")[language]["reasons"][reason].format(name=metrics.name(key, language), row=label))
