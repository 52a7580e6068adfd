"""Saying no quickly, rather than letting a queue grow."""

import time
from dataclasses import dataclass, field

from cachetools import TTLCache

from tieout.domain.errors import RateLimited, Unavailable

_WINDOW_SECONDS = 10


@dataclass
class Admission:
    requests_a_minute: int = 12_000
    """For each key, in each API process."""
    running_questions: int = 500
    waiting_documents: int = 20_000
    """Both for each workspace."""
    _counts: TTLCache[tuple[str, int], int] = field(default_factory=lambda: TTLCache(100_000, _WINDOW_SECONDS))

    def count_request(self, key_id: str) -> None:
        window, elapsed = divmod(int(time.monotonic()), _WINDOW_SECONDS)
        self._counts[key_id, window] = count = self._counts.get((key_id, window), 0) + 1
        if count > max(1, self.requests_a_minute * _WINDOW_SECONDS // 60):
            limit = f"This key may make {self.requests_a_minute:,} requests a minute. Wait, then try again."
            raise RateLimited(limit, retry_after=_WINDOW_SECONDS - elapsed)

    def check_questions(self, running: int) -> None:
        if running >= self.running_questions:
            raise Unavailable(f"{running} questions are running already. Try again in a moment.")

    def check_documents(self, waiting: int) -> None:
        if waiting >= self.waiting_documents:
            raise Unavailable(f"{waiting:,} documents are waiting to be read. Try again later.", retry_after=60)
