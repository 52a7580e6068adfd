"""The companies in scope, under all the names that people may call them by."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import PurePath

from tieout.agents.understanding.tokens import Atom, Match, split
from tieout.domain.document import Document
from tieout.finance.vocabulary import load

Name = tuple[str, ...]
Pairs = tuple[tuple[str, str], ...]

_NUMERALS = {numeral: str(value) for value, numeral in enumerate("一二三四五六七八九十", 1)}
_NUMERALS |= {numeral: str(value) for value, numeral in enumerate(["ii", "iii", "iv"], 2)}
_BRACKETED = re.compile(r"[(（][^()（）]*[)）]")
_FIRST_HUMP = re.compile(r"[A-Z][a-z]{3,}(?=[A-Z])")
_LONGEST_NAME = 30
_LONGEST_TICKER = 5


@dataclass
class Directory:
    """Names are filed with their spaces and marks left out."""

    companies: list[str] = field(default_factory=list)
    names: dict[str, set[str]] = field(default_factory=dict)
    shortenings: dict[str, set[str]] = field(default_factory=dict)
    tickers: dict[str, set[str]] = field(default_factory=dict)
    files: dict[str, set[str]] = field(default_factory=dict)
    """The ids of documents that state no company, under their file names."""
    starts: set[str] = field(default_factory=set)

    def add(self, name: str, company: str, *, shorten: bool = True) -> None:
        if name.isascii() and name.isalpha() and name.isupper() and len(name) <= _LONGEST_TICKER:
            self.file(self.tickers, (name.lower(),), company)
            return
        whole = words_of(name)
        core = _without(words_of(_BRACKETED.sub("", name)), "legal", at_end=True)
        local = _without(core, "places", at_end=False)
        for spelling in (whole, core, words_of(_BRACKETED.sub("", name))):
            self.file(self.names, spelling, company)
        if not shorten:
            return
        if len(core) > 2 and name.isascii():
            self.file(self.tickers, tuple(word[0] for word in core), company)
        for spelling in (*_shortenings(core), *_shortenings(local), *map(words_of, _FIRST_HUMP.findall(name)[:1])):
            if not any(is_listed(spelling, kind) for kind in ("common", "places", "trades")):
                self.file(self.shortenings, spelling, company)

    def file(self, under: dict[str, set[str]], spelling: Name, company: str) -> None:
        key = "".join(spelling)
        under.setdefault(key, set()).add(company)
        self.starts.update(key[:length] for length in range(1, len(key) + 1))

    def find(self, atoms: Sequence[Atom], at: int) -> Match | None:
        best, key = None, ""
        if not atoms[at].text.isalnum():
            return None
        for length, atom in enumerate(atoms[at : at + _LONGEST_NAME], 1):
            if not atom.text.isalnum() or atom.text == "and":
                continue
            key += _NUMERALS.get(atom.text, atom.text)
            if key not in self.starts:
                break
            if key in self.names:
                best = Match(length, frozenset({"company", "named"}), self.names[key])
            elif key in self.tickers:
                best = Match(length, frozenset({"company", "ticker"}), self.tickers[key])
            elif key in self.shortenings:
                best = Match(length, frozenset({"company", "shortened"}), self.shortenings[key])
            elif key in self.files:
                best = Match(length, frozenset({"file", "filler"}), self.files[key])
        return best


def directory(documents: Sequence[Document], aliases: Mapping[str, str]) -> Directory:
    profiles = dict.fromkeys((each.profile.company, each.profile.aliases) for each in documents)
    files = [(each.id, each.filename) for each in documents if each.profile.company is None and len(documents) > 1]
    return _directory(tuple(profiles), tuple(aliases.items()), tuple(files))


@lru_cache(maxsize=32)
def _directory(profiles: tuple[tuple[str | None, Name], ...], aliases: Pairs, files: Pairs) -> Directory:
    found = Directory(sorted({company for company, _ in profiles if company}))
    for company, others in profiles:
        for name in (company, *others) if company else ():
            found.add(name, company or "")
    nicknames = [(other, name) for name, others in load("companies")["known_as"].items() for other in others]
    for alias, target in (*nicknames, *aliases):
        key = "".join(words_of(target))
        for company in tuple({target} if target in found.companies else found.names.get(key, ())):
            found.add(alias, company, shorten=False)
    for document_id, filename in files:
        found.file(found.files, words_of(PurePath(filename).stem), document_id)
    return found


def words_of(name: str) -> Name:
    return tuple(_NUMERALS.get(a.text, a.text) for a in split(name) if a.text.isalnum() and a.text != "and")


def is_listed(words: Name, kind: str) -> bool:
    return words in _listed(kind)


@cache
def _listed(kind: str) -> frozenset[Name]:
    return frozenset(filter(None, map(words_of, load("companies")[kind])))


def _without(name: Name, kind: str, *, at_end: bool) -> Name:
    for length in range(min(len(name) - 1, 6), 0, -1):
        part, rest = (name[-length:], name[:-length]) if at_end else (name[:length], name[length:])
        if is_listed(part, kind) and len("".join(rest)) > 1:
            return _without(rest, kind, at_end=at_end)
    return name


def _shortenings(name: Name) -> Iterator[Name]:
    """Its first words, and the second half of a four-character name (茅台, 三九)."""
    if "".join(name).isascii():
        starts = (name[:length] for length in range(1, len(name) + 1))
        yield from (start for start in starts if len("".join(start)) > 2 and not "".join(start).isdigit())
        return
    yield from (name[:length] for length in range(2, len(name) + 1))
    if len(name) == 4 and not any(word.isdigit() for word in name[:3]):
        yield name[2:]
