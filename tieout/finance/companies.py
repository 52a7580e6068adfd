"""Which names mean the same company."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache

from tieout.domain.document import Profile
from tieout.finance.vocabulary import load
from tieout.finance.words import fold, has_hanzi

_CODE = re.compile(r"[A-Z]{2,5}|\d{5,6}")


@cache
def _endings() -> list[tuple[str, str]]:
    forms = load("legal_forms")["forms"]
    endings = [(text if has_hanzi(text) else f" {text}", form) for form, texts in forms.items() for text in texts]
    return sorted(endings, key=lambda ending: -len(ending[0]))


@lru_cache(maxsize=50_000)
def split_name(name: str) -> tuple[str, str | None]:
    """A name without case, punctuation or legal form, and that form."""
    words = " ".join(re.findall(r"[^\W_]+", fold(name).replace("&", " and "))).removeprefix("the ")
    for ending, form in _endings():
        if words.endswith(ending) and words != ending:
            return words.removesuffix(ending).strip(), form
    return words, None


def _first_word(name: str) -> str:
    return split_name(name)[0].partition(" ")[0]


class Companies:
    """The companies that some documents are about, by every name they go by."""

    def __init__(self, profiles: Iterable[Profile], aliases: Mapping[str, str]) -> None:
        self._own: dict[str, set[tuple[str, str | None]]] = defaultdict(set)
        self._other: dict[str, set[tuple[str, str | None]]] = defaultdict(set)
        self._stems: set[tuple[str, str]] = set()
        for company, names in {(profile.company, profile.aliases) for profile in profiles}:
            if company:
                self._enter(self._own, company, company)
                for name in names:
                    self._enter(self._other, name, company)
        for name, target in aliases.items():
            if company := self.named(target):
                self._enter(self._other, name, company)

    def _enter(self, names: dict[str, set[tuple[str, str | None]]], name: str, company: str) -> None:
        stem, form = split_name(name)
        self._stems.add((stem, company))
        names[stem.replace(" ", "")].add((company, form))  # Letter-spaced covers split words at random.

    @staticmethod
    def _find(names: dict[str, set[tuple[str, str | None]]], name: str) -> set[str]:
        stem, form = split_name(name)
        return {company for company, its in names.get(stem.replace(" ", ""), ()) if form == its or None in (form, its)}

    def named(self, name: str) -> str | None:
        """The one company that goes by exactly this name."""
        found = self._find(self._own, name) or self._find(self._other, name)
        return name if name in found else found.pop() if len(found) == 1 else None

    def meant_by(self, name: str) -> set[str]:
        """For a filter as a person types it: the company of that name, or else all whose names begin with it."""
        if company := self.named(name):
            return {company}
        stem = split_name(name)[0]
        start = stem if has_hanzi(stem) else f"{stem} "
        return {company for known, company in self._stems if stem and f"{known} ".startswith(start)}

    def subject_of(self, profile: Profile) -> str | None:
        """The name under which a new document's company is already known, or else its own."""
        if profile.company is None:
            return None
        if known := self.named(profile.company):
            return known
        found = {company for name in profile.aliases for company in self._find(self._own, name)}
        # Look-alikes share short names, so two aliases match only as a code, which outlives a change of name.
        found |= {
            company
            for code in filter(_CODE.fullmatch, profile.aliases)
            for company in self._find(self._other, code)
            if code.isdigit() or _first_word(company) == _first_word(profile.company)  # Exchanges reuse tickers.
        }
        return found.pop() if len(found) == 1 else profile.company
