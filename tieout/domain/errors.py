"""Errors whose message is written for the user: what went wrong, then what to do."""

from dataclasses import dataclass


class TieoutError(Exception):
    """An expected failure. Trying again with the same input will not help."""


class InvalidInput(TieoutError):
    pass


@dataclass(frozen=True, slots=True)
class Fault:
    field: str
    """Such as "measures[1]"."""
    message: str
    nearest: tuple[str, ...] = ()
    """The valid names that may have been meant."""

    def __str__(self) -> str:
        nearest = f" The nearest: {'; '.join(self.nearest).rstrip('.')}." if self.nearest else ""
        return f"{self.field}: {self.message}{nearest}"


class InvalidQuery(InvalidInput):
    def __init__(self, *faults: Fault) -> None:
        super().__init__("\n".join(map(str, faults)))
        self.faults = faults


class TooLarge(InvalidInput):
    """Past one of the stated limits."""


class Unreadable(InvalidInput):
    """A file that is empty, damaged, locked, ambiguous or of an unknown format."""


class NotFound(TieoutError):
    """Raised alike for what never existed and for what the caller may not see."""


class Forbidden(TieoutError):
    pass


class Conflict(TieoutError):
    pass


class Stale(Conflict):
    """It has been changed since the caller read it."""


class CalculationError(TieoutError):
    pass


class Declined(CalculationError):
    """A figure could be worked out, but might be wrong. The message says why, in the asker's language."""


class UnitMismatch(CalculationError):
    pass


class PeriodMismatch(CalculationError):
    pass


class BasisMismatch(CalculationError):
    pass


class Unauthorized(TieoutError):
    pass


class Unavailable(TieoutError):
    """Unlike the others, worth trying again."""

    def __init__(self, message: str, retry_after: int = 2) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class RateLimited(Unavailable):
    pass


HTTP_STATUS: dict[type[TieoutError], int] = {
    Unauthorized: 401,
    Forbidden: 403,
    NotFound: 404,
    Stale: 412,
    Conflict: 409,
    TooLarge: 413,
    InvalidInput: 422,
    RateLimited: 429,
    Unavailable: 503,
}


def status_of(error: TieoutError) -> int:
    return next((status for kind, status in HTTP_STATUS.items() if isinstance(error, kind)), 422)
