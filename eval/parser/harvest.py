"""Turns written questions into seeds:  python -m eval.parser.harvest FILE.jsonl

A written question has its query and no roles. Of the taggings that the parser thinks possible, the likeliest that
makes the query gives them. Questions for which none does are printed: they need a seed written for them.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import msgspec

from eval.parser.examples import NOW, companies, unit_for
from eval.parser.grammar import SEEDS
from eval.parser.meaning import is_same
from tieout.agents.parser import decoding, features, lexer, network, parse
from tieout.agents.parser.assembly import Context
from tieout.agents.parser.labels import IDLE, OF_QUERY, UNSAID, Kind
from tieout.agents.parser.lexer import Token
from tieout.domain.query import QuerySpec
from tieout.finance.queries import validation
from tieout.finance.words import language_of
from tieout.inference.encoder import Encoder
from tieout.runtime.folder import cache_folder

_TAGGINGS, _FLATTENING = 600, 0.4
_ESCAPED = str.maketrans("()<>", "[]＜＞", "|{}§")


@click.command()
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
def harvest(files: Sequence[Path]) -> None:
    cases = [json.loads(line) for file in files for line in file.read_text("utf-8").splitlines()]
    meant = {each["question"]: msgspec.convert(each["query"], QuerySpec) for each in cases if each["query"]}
    encoder = Encoder(cache_folder() / "models")
    seeds: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for case in cases:
        text, last = case["question"], meant.get(case["history"][-1]) if case["history"] else None
        context = Context(companies(), NOW, last and validation.read(last))
        if case["history"] and not last:
            continue
        if not case["query"]:
            if not any(each.unread for each in parse(text, context, encoder).readings):
                seeds[language_of(text)][Kind.NONE].append(text.translate(_ESCAPED))
            continue
        spec = msgspec.convert(case["query"], QuerySpec)
        kind = Kind.EDIT if last else Kind.TABLE if len(spec.companies) == 1 else Kind.SCREEN
        if seed := _seed(text, spec, kind, context, encoder):
            seeds[language_of(text)][kind].append(seed)
        else:
            click.echo(text)
    for language, by_kind in seeds.items():
        sections = (f"[written_{kind}]\n" + "\n".join(dict.fromkeys(lines)) for kind, lines in by_kind.items())
        heading = "# Made by eval/parser/harvest.py from the written questions."
        (SEEDS / language / "written.txt").write_text("\n\n".join((heading, *sections)) + "\n", "utf-8")


def _seed(text: str, meant: QuerySpec, kind: Kind, context: Context, encoder: Encoder) -> str | None:
    tokens = lexer.lex(text, context.directory)
    chances = network.shipped().chances(features.describe(text, tokens), encoder).flattened(_FLATTENING)
    tried = set()
    for _, labels, spec in decoding.taggings(text, tokens, chances, kind, context, _TAGGINGS):
        if spec and spec not in tried and all(role != UNSAID for role, _ in labels):
            if is_same(spec, meant):
                return "".join(_spelled(text, tokens, labels)).strip().rstrip("?？。.")
            tried.add(spec)
    return None


def _spelled(text: str, tokens: Sequence[Token], labels: Sequence[decoding.Label]) -> Iterator[str]:
    end, last = 0, IDLE
    for token, (role, opens) in zip(tokens, labels, strict=True):
        gap, is_new = text[end : token.start].translate(_ESCAPED), role != last or opens
        yield from (">" * (is_new and last != IDLE), gap, "§" * (opens and role not in (IDLE, *OF_QUERY)))
        yield f"<{role} " * (is_new and role != IDLE) + _varied(token, role)
        end, last = token.end, role
    yield ">" * (last != IDLE)


def _varied(token: Token, role: str) -> str:
    """A name, date or figure stands for any other of its kind."""
    own = token.text.translate(_ESCAPED)
    if token.kind == "company" and role in ("company", "peer", "without"):
        return "{company}"
    other = ""
    if (token.kind, role) == ("metric", "metric"):
        other = unit_for(token.value)
    elif (token.kind, role) == ("period", "period") and token.value.year:
        other = "date"
    elif (token.kind, role) == ("number", "limit"):
        other = "n"
    elif (token.kind, role) == ("number", "value"):
        other = "pct" if token.value.unit == "%" else "amt" if token.value.scale else ""
    return f"({own}|{{{other}}})" if other else own


if __name__ == "__main__":
    harvest()
