"""Whom a question is about. A name that only looks like a known one is never taken for it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import PurePath

from tieout.agents.understanding.tokens import Atom, Match, Token, Tokens, spell, split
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
    """The companies in scope, under every spelling of their names with spaces and marks left out."""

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
        whole = _words(name)
        core = _without(_words(_BRACKETED.sub("", name)), "legal", at_end=True)
        local = _without(core, "places", at_end=False)
        for spelling in (whole, core, _words(_BRACKETED.sub("", name))):
            self.file(self.names, spelling, company)
        if not shorten:
            return
        if len(core) > 2 and name.isascii():
            self.file(self.tickers, tuple(word[0] for word in core), company)
        for spelling in (*_shortenings(core), *_shortenings(local), *map(_words, _FIRST_HUMP.findall(name)[:1])):
            if not any(spelling in _listed(kind) for kind in ("common", "places", "trades")):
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
        key = "".join(_words(target))
        for company in tuple({target} if target in found.companies else found.names.get(key, ())):
            found.add(alias, company, shorten=False)
    for document_id, filename in files:
        found.file(found.files, _words(PurePath(filename).stem), document_id)
    return found


def _words(name: str) -> Name:
    return tuple(_NUMERALS.get(a.text, a.text) for a in split(name) if a.text.isalnum() and a.text != "and")


@cache
def _listed(kind: str) -> frozenset[Name]:
    return frozenset(filter(None, map(_words, load("companies")[kind])))


def _without(name: Name, kind: str, *, at_end: bool) -> Name:
    for length in range(min(len(name) - 1, 6), 0, -1):
        part, rest = (name[-length:], name[:-length]) if at_end else (name[:length], name[length:])
        if part in _listed(kind) and len("".join(rest)) > 1:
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


def settle(tokens: Tokens, text: str, scope: Directory, *, implied: bool) -> list[Token]:
    """Tells companies from words that are spelled like them, and marks other companies' names as "stranger".

    `implied` says that the question needs no company's name, so that a name in it may well be a product's.
    """
    tokens = _join_words([token.made("word") if _is_lookalike(token, tokens, text) else token for token in tokens])
    settled: list[Token] = []
    for token in tokens:
        last = settled[-1] if settled else None
        if last and last.has("company", "stranger") and _words(token.text) in _listed("legal"):
            settled[-1] = _joined(last, token, *last.kinds)
        elif last and last.kinds == {"word"} and last.end == token.start and _words(token.text) in _listed("trades"):
            settled[-1] = _joined(last, token, "word")
        elif last and last.has("shortened") and _continues(last, token, text):
            settled[-1] = _joined(last, token, "stranger")
        else:
            settled.append(token)
    named = any(token.has("company") for token in settled)
    for at, token in enumerate(settled):
        if token.has("stranger") and named and not _is_listed_with_company(settled, at):
            settled[at] = token.made("word")
        elif token.has("word") and not token.has("known") and _is_stranger(settled, at, text, named, implied):
            settled[at] = token.made("stranger" if scope.companies else "filler")
    return settled


def _is_lookalike(token: Token, tokens: Tokens, text: str) -> bool:
    """A lower-case "target" or "all", or the 金花 of 金花大酒店, beside a company that is plainly named."""
    if not token.has("company"):
        return False
    others = [other for other in tokens if other.has("company") and other is not token]
    if token.text.islower():
        return any(not other.text.islower() for other in others)
    runs_on = any(other.has("word") and 0 <= other.start - token.end <= 1 for other in tokens)
    return (
        token.has("shortened", "ticker")
        and runs_on
        and any(other.value & token.value for other in others if other.start < token.start)
    )


def _join_words(tokens: Tokens) -> list[Token]:
    """Neighbouring unknown hanzi are one word, and so are neighbouring capitalised words."""
    joined: list[Token] = []
    for token in tokens:
        last = joined[-1] if joined else None
        if last and last.has("word") and token.has("word") and _one_name(last, token):
            joined[-1] = _joined(last, token, "word")
        else:
            joined.append(token)
    return joined


def _one_name(first: Token, second: Token) -> bool:
    if first.text.isascii() and second.text.isascii():
        return first.text[0].isupper() and second.text[0].isupper()
    is_unknown = first.kinds == second.kinds == {"word"}
    return is_unknown and first.end == second.start and not first.text.isascii() and not second.text.isascii()


def _joined(first: Token, second: Token, *kinds: str) -> Token:
    return Token(frozenset(kinds), spell((first, second)), first.start, second.end, first.value)


def _continues(shortened: Token, after: Token, text: str) -> bool:
    if after.start - shortened.end > 1 or after.has("period", "metric", "company", "stop", "pause"):
        return False
    words = _words(after.text)
    is_trade = words[:1] in _listed("trades") or words[:2] in _listed("trades")
    is_name = not after.text.islower() or text.islower()
    rival = len(shortened.value) > 1 and after.has("word") and after.text[0].isupper()
    return (is_trade and is_name) or rival or bool(words and words[0].isdigit() and after.has("word", "number"))


def _is_listed_with_company(tokens: Tokens, at: int) -> bool:
    sides = (tokens[max(at - 2, 0) : at][::-1], tokens[at + 1 : at + 3])
    return any(len(side) == 2 and side[0].has("and", "against") and side[1].has("company") for side in sides)


def _is_stranger(tokens: Tokens, at: int, text: str, named: bool, implied: bool) -> bool:
    token = tokens[at]
    if token.text.isascii() and not token.text[0].isupper():
        return not named and not implied and text[token.end : token.end + 2] in ("'s", "’s")
    if named:
        return len(token.text) > 1 and _is_listed_with_company(tokens, at)
    after = tokens[at + 1] if at + 1 < len(tokens) else None
    words = _words(token.text + (after.text if after and after.has("filler") and after.start == token.end else ""))
    ends_like_one = any(words[-length:] in _listed(kind) for length in (1, 2, 4) for kind in ("legal", "trades"))
    if token.text.isascii():
        possessive = text[token.end : token.end + 1] in ("'", "’")
        opens_sentence = at == 0 or tokens[at - 1].has("stop")
        is_subject = not opens_sentence or (after is not None and after.has("period", "metric"))
        return (
            possessive
            or (ends_like_one and len(words) > 1 and words[-1:] in _listed("legal"))
            or (is_subject and not implied)
        )
    comes_first = not any(earlier.has("word", "metric") for earlier in tokens[:at])
    return (
        comes_first
        and len(token.text) > 1
        and ((ends_like_one and len(words) > 3) or (not implied and after is not None and after.has("period")))
    )
