"""Turns the words of a question into measures: names with their qualifiers, lists of them, and arithmetic."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from tieout.agents.understanding.tokens import Token, Tokens, has, metric_named, only, spell
from tieout.domain.query import Measure
from tieout.finance.formulas import FORMULAS, inputs, stand_ins
from tieout.finance.metrics import METRICS
from tieout.finance.synonyms import widen

_CONTENT = ("metric", "word", "number", "category", "excluding")
_SILENT = ("company", "stranger", "period", "stop", "pause", "ask", "figure", "open", "close")
# From the loosest to the tightest. "A plus B over C" divides the sum, and "A + B / C" does not.
_LEVELS = (("over", "share"), ("and", "against"), ("plus", "minus"), ("times", "slash"))
_OPS = {
    "over": "divide",
    "slash": "divide",
    "share": "percent",
    "plus": "add",
    "minus": "subtract",
    "times": "multiply",
}
_DEEPEST = 40
LAST = Measure(op="last")


@dataclass(frozen=True)
class Parser:
    year: int | None = None
    """The year asked about: an operand that names an earlier one is taken from then."""
    in_formula: bool = False
    """Whether "average" and "change in" belong to the operand beside them, and not to the question."""

    def parse(self, tokens: Tokens, level: int = 0, depth: int = 0) -> list[Measure]:
        if level == len(_LEVELS) or depth > _DEEPEST:
            return self._operand(tokens, depth)
        places = _places(tokens, _LEVELS[level])
        if "and" in _LEVELS[level]:
            return self._list(tokens, places, lambda piece: self.parse(piece, level + 1, depth + 1))
        for at in reversed(places):
            op = next(_OPS[kind] for kind in _LEVELS[level] if tokens[at].has(kind))
            if not has(tokens[at + 1 :], *_CONTENT) or (op != "percent" and not has(tokens[:at], *_CONTENT, "last")):
                continue
            left = self.parse(tokens[:at], level, depth + 1) or [LAST]
            right = replace(self, in_formula=True).parse(tokens[at + 1 :], level + 1, depth + 1)
            if len(right) == 1:
                return [_operation(op, each, right[0], spell(_spoken(tokens))) for each in left]
        found = self.parse([token for token in tokens if level or not token.has("share")], level + 1, depth)
        if places and tokens[places[-1]].has("share"):
            return [share_of_whole(measure, spell(_spoken(tokens))) for measure in found or [LAST]]
        return found

    def _list(self, tokens: Tokens, places: list[int], parse: Callable[[Tokens], list[Measure]]) -> list[Measure]:
        pieces = [tokens[start + 1 : end] for start, end in zip([-1, *places], [*places, len(tokens)], strict=True)]
        pieces = [piece for piece in pieces if has(piece, *_CONTENT)]
        if len(pieces) < 2 or (self.in_formula and len(only(tokens, "metric")) == 1):
            return parse(tokens)
        items = list(dict.fromkeys(_share_heads([measure for piece in pieces for measure in parse(piece)])))
        if len(items) > 1 and has(tokens, "sum"):
            return [Measure(spell(_spoken(tokens)), op="add", args=tuple(items))]
        return items

    def _operand(self, tokens: Tokens, depth: int) -> list[Measure]:
        opens = [at for at, token in enumerate(tokens) if token.has("open")]
        closes = [at for at, token in enumerate(tokens) if token.has("close")]
        inside = tokens[opens[0] + 1 : closes[-1]] if opens and closes else ()
        outside = [*tokens[: opens[0]], *tokens[closes[-1] + 1 :]] if inside else tokens
        if has(inside, "metric", "number") and not has(outside, "metric") and depth <= _DEEPEST:
            return [self._modified(each, only(outside, "average")) for each in self.parse(inside, 0, depth + 1)]
        if self.in_formula and has(outside, "metric"):
            tokens = outside
        content = only(tokens, *_CONTENT)
        if len(content) == 1 and content[0].has("number"):
            return [Measure(content[0].text, op="constant", value=content[0].value)]
        return [self._modified(name(tokens), tokens)] if content else []

    def _modified(self, measure: Measure, tokens: Tokens) -> Measure:
        if not self.in_formula:
            return measure
        if has(tokens, "average", "change"):
            return Measure(measure.text, op="average" if has(tokens, "average") else "change", args=(measure,))
        years = {token.value.year for token in only(tokens, "period")} - {None}
        back = self.year - years.pop() if self.year and len(years) == 1 else 0
        for _ in range(min(back, 10) + any(token.value.edge == "start" for token in only(tokens, "period"))):
            measure = Measure(measure.text, op="prior", args=(measure,))
        return measure


def parse(tokens: Tokens, year: int | None = None, *, in_formula: bool = False) -> list[Measure]:
    return Parser(year, in_formula).parse(_with_plain_operators(tokens))


def name(tokens: Tokens) -> Measure:
    """The last metric is the head, as in "研发费用里的折旧"; every other content word qualifies it."""
    if any(token.has("metric") and not token.has("weak") for token in tokens):
        tokens = [token.made("filler") if token.has("weak") else token for token in tokens]
    elif has(tokens, "word") and has(tokens, "weak") and not _scattered(tokens):
        tokens = [token.made("word") if token.has("weak") else token for token in tokens]
    if key := _scattered(tokens):
        return Measure(spell(_spoken(tokens)), key)
    metrics = only(tokens, "metric")
    head = metrics[-1] if metrics else None
    if head and len({token.value for token in metrics}) > 1 and head.text.isascii():
        head = max(metrics, key=lambda token: len(inputs(token.value)) if token.value not in METRICS else 0)
    words = [
        token for token in only(tokens, *_CONTENT) if not (head and token.has("metric") and token.value == head.value)
    ]
    if has(words, "word"):
        words = [token for token in words if not token.has("category")]
    measure = Measure(spell(_spoken(tokens)), head.value if head else None, tuple(token.text for token in words))
    return _compounded(measure, head) if head and len(words) == 1 else measure


def _scattered(tokens: Tokens) -> str | None:
    """A name whose words a sentence has pulled apart: "how much stock did it buy back?", 付了多少利息."""
    content = [token.text for token in only(tokens, *_CONTENT)]
    if not has(tokens, "word"):
        return None
    extras = ["", *(token.text for token in only(tokens, "filler"))]
    return next(filter(None, (metric_named(" ".join([extra, *content])) for extra in extras)), None)


def _compounded(measure: Measure, head: Token) -> Measure:
    """A lone qualifier may make another metric of the head (扣非 … ROE, "EPS, diluted"), or a margin of it."""
    (word,) = measure.qualifiers
    if key := metric_named(f"{word} {head.text}"):
        return Measure(measure.text, key)
    if word.lower() == "margin":
        return Measure(measure.text, op="percent", args=(Measure(head.text, head.value), Measure(metric="revenue")))
    return measure


def literal(tokens: Tokens, parsed: Sequence[Measure]) -> Measure | None:
    cued = only(tokens, "change", "growth", "average", "share", "plus", "minus", "largest", "smallest")
    if not has(tokens, "word") or has(tokens, "year_ago", "previous", "which") or not (cued or len(parsed) > 1):
        return None
    words = [
        token
        for token in tokens
        if token.has("metric", "word", "number") or (token in cued and not token.has("figure"))
    ]
    return Measure(
        spell(token for token in tokens if not token.has(*_SILENT)), qualifiers=tuple(token.text for token in words)
    )


def share_of_whole(part: Measure, text: str) -> Measure:
    """海外收入占比 is of all revenue, 销售费用占比 of revenue, and 存货占比 of all assets. Any other must be printed."""
    metric = METRICS.get(part.metric or "")
    whole = part.metric if part.qualifiers else None
    if metric and not part.qualifiers:
        whole = {"money": "total_assets" if metric.instant else "revenue", "people": "employees"}.get(metric.unit)
    return Measure(text, op="percent", args=(part, Measure(metric=whole)))


def _operation(op: str, left: Measure, right: Measure, text: str) -> Measure:
    if op == "multiply" and 100 in (left.value, right.value):  # "× 100" only says that it is a percentage.
        return right if left.value == 100 else left
    if op == "percent" and left.qualifiers and not left.metric and right.metric:  # 传感器占收入: its revenue.
        left = Measure(left.text, op="either", args=(replace(left, metric=right.metric), left))
    if op in ("add", "subtract"):
        left, right = _share_heads([left, right])
    return Measure(text, op=op, args=(left, right))


def _spoken(tokens: Tokens) -> list[Token]:
    """Without the company, the period and the asking."""
    kept = [token for token in tokens if token.has("metric") or not token.has(*_SILENT)]
    content = [at for at, token in enumerate(kept) if token.has(*_CONTENT, "share")]
    return kept[content[0] : content[-1] + 1] if content and kept[content[0]].text.isascii() else kept


def _places(tokens: Tokens, kinds: tuple[str, ...]) -> list[int]:
    """Where tokens of the kinds stand outside brackets, and not between two periods."""
    places, depth = [], 0
    for at, token in enumerate(tokens):
        depth += token.has("open") - token.has("close")
        if (
            depth <= 0
            and token.has(*kinds)
            and not (at and tokens[at - 1].has("period") and has(tokens[at + 1 : at + 2], "period"))
        ):
            is_from = token.has("against") and token.has("filler")
            places += [] if is_from else [at]
    return places


def _with_plain_operators(tokens: Tokens) -> list[Token]:
    """Rewrites "divide A by B" and "what share of B came from A" to "A over B"."""
    tokens = list(tokens)
    content = [at for at, token in enumerate(tokens) if token.has("metric", "word", "last")]
    if len(content) < 2 and not has(tokens, "last"):
        return tokens
    between = range(content[0] + 1, content[-1])
    if has(tokens[: content[0]], "share_first"):
        for at in between:
            if tokens[at].has("share_link"):
                return [*tokens[at + 1 :], tokens[at].made("share"), *tokens[content[0] : at]]
    if has(tokens, "divide") and not has(tokens, "over", "slash", "share"):
        for at in between:
            if tokens[at].has("divide_by") and not tokens[at - 1].has("period") and has(tokens[at:], "metric", "word"):
                tokens[at] = tokens[at].made("over")
                break
    return tokens


def _share_heads(items: list[Measure]) -> list[Measure]:
    """In "华东和华北收入" and "销售、管理费用", the last item's head is the others' too."""
    last = items[-1]
    if last.op or any(item.op for item in items):
        return items
    completed = [_completed(item, last) for item in items]
    if all(completed):
        return [item for item in completed if item]
    heads = [item.metric for item in items if item.metric]
    if not last.qualifiers and last.metric and not any(item.metric for item in items[:-1]) and len(items) > 2:
        items = items[:-1]  # "A 和 B，哪块收入更大": the last is only the head.
    elif heads and not any(item.metric and item.qualifiers for item in items):
        return items
    return [item if item.metric or not heads else replace(item, metric=heads[-1]) for item in items]


def _completed(item: Measure, last: Measure) -> Measure | None:
    """The metric that an item names with the ending of the last one."""
    words = last.text.split() if last.text.isascii() else list(last.text)
    joiner = " " if last.text.isascii() else ""
    first = item.text.split()[0] if item is last and joiner else item.text[:2] if item is last else item.text
    spans = [(start, end) for start in range(1, len(words)) for end in range(min(len(words), start + 5), start, -1)]
    for start, end in spans[:60]:
        if key := metric_named(joiner.join([first, *words[start:end]])):
            return Measure(first + joiner + joiner.join(words[start:end]), key)
    return None


def define(subject: Tokens, body: Tokens, asked: Measure | None, year: int | None) -> list[Measure]:
    """What a clause defines: the metric it names, the one asked for, or an input ("using attributable net income")."""
    found = parse(body, year, in_formula=True)
    if len(found) == 1 and len(found[0].leaves) > 1:
        target = Measure(metric=subject[0].value) if subject else _meant(asked, found[0])
        if subject and asked and asked.metric == target.metric:
            target = _meant(asked, found[0])
        return [replace(target, args=(found[0],))] if target else []
    needed = {key for leaf in (asked.leaves if asked else ()) if leaf.metric for key in inputs(leaf.metric)}
    named = {token.value for token in only(body, "metric")}
    return [
        Measure(metric=key, args=(Measure(metric=other),))
        for key in sorted(needed - named)
        for other in stand_ins(key)
        if other in named
    ]


def _meant(asked: Measure | None, body: Measure) -> Measure | None:
    """A sum spelled out for a ratio ("EBITDA margin (operating income + D&A)") is its numerator."""
    if asked is None:
        return None
    way = asked if asked.op else FORMULAS[asked.metric].ways[0] if asked.metric in FORMULAS else None
    if way and way.op in ("divide", "percent") and not _divides(body) and way.args[0].metric:
        return Measure(metric=way.args[0].metric)
    # A name of the asker's own is all explained by its definition, but "overseas margin" still needs overseas figures.
    if any(word[0].isupper() or widen(word) for word in asked.qualifiers):
        return Measure(metric=asked.metric) if asked.metric else None
    return Measure(asked.text, None if asked.qualifiers else asked.metric)


def _divides(measure: Measure) -> bool:
    return measure.op in ("divide", "percent") or any(map(_divides, measure.args))
