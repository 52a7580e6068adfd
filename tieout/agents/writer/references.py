"""The numbered citations of one answer."""

from collections.abc import Iterable, Mapping

from tieout.agents.writer.phrases import Phrases
from tieout.domain.answer import Citation
from tieout.domain.document import Document
from tieout.domain.fact import Passage, Source


class References:
    def __init__(self, documents: Mapping[str, Document], phrases: Phrases) -> None:
        self._documents = documents
        self._phrases = phrases
        self._cited: dict[Source, Citation] = {}
        self._numbered: list[Citation] = []
        self._titles: dict[str, str] = {}

    @property
    def citations(self) -> tuple[Citation, ...]:
        return tuple(self._numbered)

    def numbered(self, n: int) -> Citation:
        return self._numbered[n - 1]

    def cite(self, source: Source, fact_id: str | None = None) -> int:
        if source not in self._cited:
            document = self._documents[source.document_id]
            research = document.profile.research
            self._cited[source] = Citation(
                n=len(self._cited) + 1,
                document_id=source.document_id,
                page=source.page,
                quote=source.quote,
                title=self._titles.get(document.id)
                or self._titles.setdefault(document.id, self._phrases.title(document)),
                company=document.profile.company,
                section=source.section,
                box=source.box,
                fact_id=fact_id,
                passage=source.passage,
                publisher=(research.publisher or document.filename) if research else None,
            )
            self._numbered.append(self._cited[source])
        return self._cited[source].n

    def cite_passage(self, passage: Passage) -> int:
        return self.cite(
            Source(passage.document_id, passage.text, passage.page, passage.section, passage.box, passage.number)
        )

    def line(self, most: int | None = None) -> str:
        """The reports and pages that the answer rests on."""
        pages: dict[str, set[int]] = {}
        for citation in self.citations:
            pages.setdefault(citation.title, set()).update([citation.page] if citation.page else [])
        sources = [
            self._phrases.say("source", title=title, pages=", ".join(map(str, sorted(numbers)))) if numbers else title
            for title, numbers in pages.items()
        ]
        if most and sources[most:]:
            sources[most:] = [self._phrases.say("more", count=len(sources) - most)]
        return self._phrases.say("sources", sources=self._phrases.listed(sources, "and")) if sources else ""


def marks(numbers: Iterable[int]) -> str:
    return "".join(f"[{number}]" for number in dict.fromkeys(numbers))
