"""Errors whose message is written for the user: what went wrong, then what to do."""


class TieoutError(Exception):
    """An expected failure. Trying again with the same input will not help."""


class InvalidInput(TieoutError):
    pass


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


class CalculationError(TieoutError):
    pass


class UnitMismatch(CalculationError):
    pass


class PeriodMismatch(CalculationError):
    pass


class BasisMismatch(CalculationError):
    pass
