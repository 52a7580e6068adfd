"""A question as the ranker sees it: which words name figures, which give times, and which are cues.

A set of the question's words is a `Words`: an integer with a bit for each word, or for each hanzi.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cache, cached_property, lru_cache
from itertools import chain

from tieout.domain.period import FiscalCalendar, Period
from tieout.domain.quantity import Quantity
from tieout.domain.question import Question
from tieout.finance import synonyms
from tieout.finance.metrics import METRICS
from tieout.finance.numbers import Mention, find_numbers
from tieout.finance.periods import find_periods, spellings
from tieout.finance.spelling import aligned, any_of, key
from tieout.finance.vocabulary import load
from tieout.finance.words import HANZI, stem, terms

Words = int

VOCABULARY = load("cues")
CUES: tuple[str, ...] = tuple(VOCABULARY["cues"])
_CLASSES = {"filler": VOCABULARY["filler"], "numeral": list(VOCABULARY["numerals"])} | VOCABULARY["cues"]
_CLASS_OF = {key(phrase): name for name, phrases in _CLASSES.items() for phrase in phrases}
_WORD = re.compile(f"[{HANZI}]|\\d+(?:[.,]\\d+)*|[a-z]+(?:&[a-z]+)?|[-–%/÷*×+&、]")
_LONGEST_RANGE, _LONGEST_WORD = 12, 24
_LEADERS = {"as_share": 3, "divide": 3, "against": 3, "minus": 3, "over": 2, "from": 2, "per": 2, "share": 2, "to": 1}
_LEADERS |= {"percent": -1, "ratio": -1, "belongs": -3}


@cache
def terms_of(listed: str) -> frozenset[str]:
    """Of one of the vocabulary's lists."""
    return frozenset(terms(" ".join(VOCABULARY[listed])))


@lru_cache(maxsize=1_000)
def _finder(phrases: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(any_of(phrases))


_CUE = _finder(tuple(phrase for phrases in _CLASSES.values() for phrase in phrases))
MEASURES = [frozenset(terms(" ".join(kind))) for kind in VOCABULARY["measures"]]
_LOOSE = [set(terms(" ".join(group))) for group in VOCABULARY["loose"]]
IDLE, OPEN_ENDS, _VAGUE = map(terms_of, ("idle", "open_ends", "vague"))


def first(words: Words) -> Words:
    return words & -words


def each_of(words: Words) -> Iterator[Words]:
    while words:
        yield first(words)
        words &= words - 1


class Wording:
    def __init__(
        self, question: Question, calendar: FiscalCalendar = FiscalCalendar(), names: Iterable[str] = ()
    ) -> None:
        """`names` are the company's, which no fact need account for."""
        self._printed, self.text = question.text, aligned(question.text)
        self._found = list(_WORD.finditer(self.text))
        self.hanzi = self._where(lambda word: word.isalpha() and not word.isascii())
        self.atoms = atoms = tuple(stem(found[0]) if found[0].isascii() else found[0] for found in self._found)
        self.places = self._places(atoms)
        self._synonyms = [
            (synonym, (1 << end) - (1 << start))
            for start, end, alike in synonyms.find(atoms)
            for phrase in alike
            if (synonym := frozenset(terms(phrase)) - IDLE)
        ]
        self._synonyms += [
            (frozenset(terms(phrase)) - IDLE, words)
            for alike in VOCABULARY["terms_due"]
            if (words := self._phrases(alike))
            for phrase in alike
        ]
        self.metrics = {metric: self._metric(metric) for metric in question.metrics}
        self.periods = [(each.period, self._span(*each[:2])) for each in find_periods(question.text, calendar)]
        self.time = self._phrases(VOCABULARY["time"]) | union(words for _, words in self.periods)
        if not self.periods and (relative := union(self._span(*each[:2]) for each in spellings(question.text))):
            self.periods = [(period, relative) for period in question.periods]
            self.time |= relative if question.periods else 0
        self.numbers = [self._number(each) for each in find_numbers(question.text)]
        self.cues, self.numerals = self._cues()
        self.beyond = self._beyond()
        self.periods = [each for each in self.periods if not self.beyond or not each[1] & self.beyond[1]]
        self.time |= self.beyond[1] if self.beyond else 0
        self.periods = self._without_the_date_of_the_table()
        self.years = frozenset(period.year for period, _ in self.periods)
        self.range = self._range()
        self.figures = union(words for _, words in self.numbers)
        company = self._phrases(names)
        self.cued = union(self.cues.values())
        self.content = self._where(str.isalnum) & ~(self.cued | self.time | self.figures | company)
        self.sharp = self.content & ~self._among(_VAGUE)
        self.starts, self.ends, self.money = (self._among(terms_of(listed)) for listed in ("starts", "ends", "money"))
        self.of_an_index = self._among(terms_of("of_an_index")) & self.content
        self.measures = self._among(frozenset().union(*MEASURES))
        self._owners = self._among(["s"]) >> 1
        self.leader = cache(self._leader)
        self.after_total = self._after_total()
        self.qualifiers = [self._span(*each.span()) & self.content for each in self._search(VOCABULARY["qualifiers"])]

    def weight(self, words: Words) -> float:
        """How many words that name figures are among these. Two hanzi count as one."""
        words &= self.content
        return words.bit_count() - (words & self.hanzi).bit_count() / 2

    def share(self, words: Words) -> float:
        return self.weight(words) / self.weight(self.content) if self.content else 0

    def atom(self, word: Words) -> str:
        return self.atoms[word.bit_length() - 1]

    def has(self, *cues: str) -> bool:
        return any(self.cues[cue] for cue in cues)

    def find(self, text: frozenset[str]) -> Words:
        """The words that a text with these terms says, or has a whole synonym for."""
        alike = union(words for synonym, words in self._synonyms if synonym <= text)
        return alike | union(self.places[term] for term in self.places.keys() & text)

    def unsaid(self, text: frozenset[str]) -> frozenset[str]:
        """Those of a text's terms that the question has neither as they are nor as a synonym."""
        return text.difference(self.places, *(synonym for synonym, _ in self._synonyms if synonym <= text))

    def forgive_typos(self, known: set[str]) -> None:
        """Lets a long word that the evidence lacks stand for one that differs by a letter or so, or for two."""
        for term in [
            term for term in dict.fromkeys(self.atoms) if len(term) > 5 and term.isalpha() and term not in known
        ]:
            alike = sorted(word for word in known if word[:2] == term[:2])
            halves = ((stem(term[:at]), stem(term[at:])) for at in range(3, min(len(term), _LONGEST_WORD) - 2))
            split = next((pair for pair in halves if known.issuperset(pair)), ())
            for word in get_close_matches(term, alike, 1, cutoff=0.82) or split:
                self.places[word] = self.places.get(word, 0) | self.places[term]

    def take_as_names(self, known: set[str]) -> None:
        """The number in "tier 1" or "after five years" names a figure, if a label or header has it."""
        plain = union(words for each, words in self.numbers if each.unit is None and not each.scale)
        spelled = self._among(VOCABULARY["numerals"]) | self._among(["one"])
        said = union(words for term, words in self.places.items() if term.isdigit() and term in known)
        self.content |= said & (plain | spelled & self._among(["year"]) >> 1) & ~self.time
        self.content |= union(words for synonym, words in self._synonyms if synonym <= known) & self._phrases(
            chain(*VOCABULARY["terms_due"])
        )

    def words_for(self, period: Period) -> Words:
        return union(words for asked, words in self.periods if asked.year == period.year and _fits(asked, period))

    def quote(self, words: Words) -> str:
        """The question's text from the first of these words to the last."""
        if not words:
            return ""
        start, end = self._found[first(words).bit_length() - 1], self._found[words.bit_length() - 1]
        return self._printed[start.start() : end.end()]

    def narrowing(self, named: Words) -> Words:
        """The words that stand where a qualifier would: just before a name, or after "in the". An owner's does not."""
        return (named >> 1 | self._led_up_to) & self.sharp & ~self._owners

    @cached_property
    def _led_up_to(self) -> Words:
        leading = self._among(VOCABULARY["narrowing"])
        return (leading | leading << 1 & self._among(VOCABULARY["articles"])) << 1

    def _leader(self, word: Words) -> int:
        """How strongly the nearest cue before this word marks it as the base of a comparison, or as the part."""
        for step in range(1, 7):
            for cue, weight in _LEADERS.items():
                if self.cues[cue] & word >> step:
                    return weight
            if (self.cues["and"] | self.cues["between"] | self.time) & word >> step:
                break
        return 0

    def _number(self, mention: Mention) -> tuple[Quantity, Words]:
        """In "that minus 1", the minus is a cue and no sign."""
        words = self._span(mention.start, mention.end)
        if words and self.atom(first(words)) in VOCABULARY["cues"]["minus"]:
            return replace(mention.quantity, amount=abs(mention.quantity.amount)), words & ~first(words)
        return mention.quantity, words

    def _beyond(self) -> tuple[int, Words] | None:
        """The year and the words of "after 2028"."""
        after = self._among(OPEN_ENDS)
        led = ((period, words) for period, words in self.periods if first(words) >> 1 & after)
        return next(((period.year, words | first(words) >> 1) for period, words in led), None)

    def _without_the_date_of_the_table(self) -> list[tuple[Period, Words]]:
        """In "at December 31, 2024, how much is due in 2026?" the figure is that for 2026."""
        dates = [period for period, _ in self.periods if period.end and period.is_instant]
        others = [(period, words) for period, words in self.periods if period not in dates]
        is_schedule = (
            len(dates) == 1 and (others or self.beyond) and all(period.year > dates[0].year for period, _ in others)
        )
        is_change = self.has("change", "increase", "decrease", "growth", "return")
        return others if is_schedule and not is_change else self.periods

    def _places(self, atoms: Sequence[str]) -> dict[str, Words]:
        """Where each term is, or one that often stands for it."""
        places: dict[str, Words] = defaultdict(int)
        for at, atom in enumerate(atoms):
            for term in (atom, *(stem(half) for half in atom.split("&") if len(half) > 3)):
                places[term] |= 1 << at
            if self.hanzi >> at & 3 == 3 and self._found[at + 1].start() == self._found[at].end():
                places[atom + atoms[at + 1]] |= 3 << at
        for length in (2, 3):  # One writes "carry forward" and "post-retirement", and another leaves no gap.
            spelled = [(found[0], 1 << at) for at, found in enumerate(self._found) if found[0] != "-"]
            for run in zip(*(spelled[start:] for start in range(length)), strict=False):
                if (joined := "".join(word for word, _ in run)).isascii() and joined.replace("&", "").isalpha():
                    places[stem(joined)] |= union(word for _, word in run) if len(joined) > 5 else 0
        for group in _LOOSE:
            if words := union(places[term] for term in group & set(atoms)):
                places.update(dict.fromkeys(group - set(atoms), words))
        return {term: words for term, words in places.items() if words}

    def _cues(self) -> tuple[dict[str, Words], set[int]]:
        cues = dict.fromkeys(_CLASSES, 0)
        numerals = {int(each.amount) for each, _ in self.numbers if 1 < each.amount <= _LONGEST_RANGE}
        for found in _CUE.finditer(self.text):
            cues[_CLASS_OF[key(found[0])]] |= self._span(*found.span())
            if found[0] in VOCABULARY["numerals"]:
                numerals.add(VOCABULARY["numerals"][found[0]])
        stated = union(words for _, words in self.numbers)
        cues["product"] |= (cues["percent"] & stated) << 1 & cues["of"]  # 15% of
        cues["percent"] &= ~stated
        cues["over"] &= ~(cues["numeral"] >> 1 | cues["numeral"] >> 2)  # over the three years
        _join_growth(cues)
        return cues, numerals

    def _after_total(self) -> Words:
        """The words that say what a total is of: a row that says just "Total" may stand for them."""
        words, through = self.cues["total"], self.content | self.cues["of"] | self.cues["and"]
        while (longer := words | words << 1 & through) != words:
            words = longer
        return words & self.content

    def _range(self) -> frozenset[int]:
        """The years named, and those between them."""
        if not self.years or max(self.years) - min(self.years) > _LONGEST_RANGE:
            return self.years
        return frozenset(range(min(self.years), max(self.years) + 1))

    def _metric(self, metric: str) -> Words:
        return self._phrases(METRICS[metric].labels + METRICS[metric].asked) if metric in METRICS else 0

    def _among(self, listed: Container[str]) -> Words:
        return union(1 << at for at, atom in enumerate(self.atoms) if atom in listed)

    def _search(self, phrases: Iterable[str]) -> Iterable[re.Match[str]]:
        return _finder(tuple(phrases)).finditer(self.text)

    def _phrases(self, phrases: Iterable[str]) -> Words:
        return union(self._span(*found.span()) for found in self._search(phrases))

    def _span(self, start: int, end: int) -> Words:
        return sum(1 << at for at, found in enumerate(self._found) if found.start() < end and found.end() > start)

    def _where(self, test: Callable[[str], bool]) -> Words:
        return sum(1 << at for at, found in enumerate(self._found) if test(found[0][0]))


def _join_growth(cues: dict[str, Words]) -> None:
    """A "percentage increase" or an "increase, in percent" is a growth rate; a "change in the percentage of" is not."""
    changes = cues["change"] | cues["increase"] | cues["decrease"] | cues["difference"] | cues["growth"]
    before_change = cues["percent"] & (changes >> 1 | (changes >> 2 | changes >> 3) & (cues["of"] >> 1))
    standing_alone = cues["percent"] & ~(cues["of"] >> 1) if changes else 0
    joined = before_change or standing_alone
    cues["growth"] |= joined
    # "What percent of the change was due to prices?" asks for a share.
    cues["percent"] &= ~(joined & ~(cues["of"] >> 1) if cues["belongs"] else joined)


def union(sets: Iterable[Words]) -> Words:
    words = 0
    for each in sets:
        words |= each
    return words


def _fits(asked: Period, period: Period) -> bool:
    """A year may be asked for by its last day, and a balance by its year."""
    same_day = asked.end is None or period.end in (None, asked.end)
    same_length = asked.months == period.months or 0 in (asked.months, period.months)
    return asked.closes == period.closes and same_day and same_length
