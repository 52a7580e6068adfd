"""An answer as WeCom text messages."""

from collections.abc import Callable, Iterator

from tieout.domain.answer import Answer, Citation

MOST_BYTES = 2048
# Of the five messages allowed after each of the customer's, one is kept for saying that a reviewer has the answer.
MOST_MESSAGES = 4
_QUOTE_CHARACTERS = 200


def as_messages(answer: Answer, link: Callable[[Citation], str], closing: str, cut_short: str) -> list[str]:
    """Lines are never split unless one alone is too long, so no figure is parted from its unit."""
    lines = answer.text.splitlines()
    linked: set[tuple[str, int | None]] = set()
    for cited in answer.citations:
        shown = cited.quote in answer.text or len(cited.quote) > _QUOTE_CHARACTERS
        lines.append(f"[{cited.n}] {cited.title if shown else cited.quote}")
        if (cited.document_id, cited.page) not in linked:
            linked.add((cited.document_id, cited.page))
            lines.append(link(cited))
    # WeCom renders <a href> in text messages.
    messages = list(
        _packed(
            [line.replace("<", "＜") for line in (*lines, closing) if line], MOST_BYTES - len(cut_short.encode()) - 1
        )
    )
    return (
        messages
        if len(messages) <= MOST_MESSAGES
        else [*messages[: MOST_MESSAGES - 1], f"{messages[MOST_MESSAGES - 1]}\n{cut_short}"]
    )


def _packed(lines: list[str], room: int) -> Iterator[str]:
    message = ""
    for piece in (piece for line in lines for piece in _pieces(line, room)):
        if message and len(f"{message}\n{piece}".encode()) > room:
            yield message
            message = ""
        message = f"{message}\n{piece}" if message else piece
    yield message


def _pieces(line: str, room: int) -> Iterator[str]:
    while len(line.encode()) > room:
        fits = line.encode()[:room].decode(errors="ignore")
        end = max(fits.rfind(stop) + len(stop) for stop in ("。", "；", "，", ". ", "; ", ", "))
        end = end if end > 1 else len(fits)
        yield line[:end]
        line = line[end:]
    yield line
