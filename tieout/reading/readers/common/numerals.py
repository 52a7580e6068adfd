"""How a file writes its numbers, which only the whole of it can settle: decimal commas, spaces, and triangles."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tieout.domain.errors import Unreadable
from tieout.finance.numbers import pattern
from tieout.finance.spelling import aligned
from tieout.finance.words import has_hanzi
from tieout.reading.readers.common.grid import Draft

Locate = Callable[[Draft], str]

_NUMBER = re.compile(
    r"([^\w.,]{0,4}|[A-Z]{3} ?-?)(\d[\d.,'’ ]{0,40}\d)((?:[eE][-+]?\d+)?[^\w.,]{0,4}(?:[A-Z]{3}|[kmx]|bn)?)"
)
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_POINT = re.compile(r"(?:\d+|\d{1,3}(?:,\d\d)*(?:[,'’ ]\d{3})+)\.\d+|\d{1,3}(?:,\d{2,3})+,\d{3}")
_COMMA = re.compile(r"(?:\d+|\d{1,3}(?:[.'’ ]\d{3})+),\d+|\d{1,3}(?:\.\d{3}){2,}")
SETTLED = r"^[-+($€£¥]{0,3}(?:(?:\d+|\d{1,3}(?:,\d{3})+)\.\d+|\d{1,3}(?:,\d{3}){2,})[)%]{0,2}$"
DOUBTFUL = rf"^\D*{_EITHER.pattern}\D*$"
"""A cell that matches the first and not the second is a vote for the decimal point, and is never rewritten."""
_SPACED = re.compile(r"\d{1,3}(?:['’ ]\d{3})+(?:\.\d+)?")
_TWINS = re.compile(r"[1-9]\d\d [1-9]\d\d")
_PAIRED = re.compile(r"[1-9]\d{0,3}(?: \d\d)+(?: \d{3})?")
_TO_POINT = str.maketrans(",.'’ ", ".,,,,")
_IN_PROSE = r"(?<![\d.,'])\d{1,3}(?:[.,'’ ]\d{3}){0,7}(?:[.,]\d{1,6})?(?!\d|[.,]\d)"
_LAKH = re.compile(r"(?i)\b(?:lakh|lac)s?\b")
_RUPEE = re.compile(r"`(?i: ?(?:in |[\d,. ]+)?(?:lakh|lac|crore|million))")
# In a sentence, "March 31 12" is no figure. The word after it must say so.
_FIGURES = re.compile(rf"(?<![\d.,']){_PAIRED.pattern}(?= ?(?i:lakh|lac)s?\b)|{_IN_PROSE}")
_MONEY_BEFORE = re.compile(rf"(?:{pattern('currencies')})(?<!\$) ?$")
_MEASURE_AFTER = re.compile(rf" ?(?:%|per ?cent|{pattern('scales')}|{pattern('currencies')}(?! ?\d))")
_NAME_BEFORE = re.compile(r"\b[A-Z][a-z]+\.? $")
_UNUSUAL = re.compile(
    r"\d(?<![\d.,]\d)\d{0,2}(?:(?P<spaced>(?: \d{3})+(?:[.,]\d\d?)?)|(?:\.\d{3})*,\d\d?|(?:\.\d{3}){2,}"
    r"|(?P<paired>(?: \d\d)+(?= ?(?i:lakh))))"
    r"(?!\d|[.,]\d)"
)
_USUAL = re.compile(r"\d(?:,\d{3}(?!\d)|\.\d\d? ?(?:%|[mb]illion))")
_THOUSANDS = re.compile(r"(?i)\bthousands?\b|['’]000|\b[tk](?:eur|dkk|sek|nok|chf)\b|[tk]€")
_DOWN = re.compile(r"[▼▽] ?[$£€¥]?\d")
_NEGATIVE = re.compile(r"[-−–(（]\d[\d,.]{2}")


class Marks(NamedTuple):
    decimal_comma: bool = False
    spaces: bool = False
    """Whether a space sets off thousands."""
    rupees: bool = False
    """Whether a backtick stands for ₹, as it does in the font that most Indian reports use for the sign."""
    pairs: bool = False
    """Whether a space sets off hundreds, as "58 08" does the crores of an amount in lakhs."""

    def usual(self, digits: str) -> str:
        """With commas between thousands and a decimal point."""
        if self.decimal_comma and (_EITHER.fullmatch(digits) or _COMMA.fullmatch(digits)):
            return digits.translate(_TO_POINT)
        if self.pairs and _PAIRED.fullmatch(digits):
            return f"{int(digits.replace(' ', '')):,}"
        is_grouped = (self.spaces or " " not in digits) and _SPACED.fullmatch(digits)
        return re.sub("['’ ]", ",", digits) if is_grouped else digits

    def in_prose(self, text: str) -> str:
        """It stays as long as it was, so that each printed line keeps its offset."""
        text = text.replace("`", "₹") if self.rupees else text
        if any(self):
            text = _FIGURES.sub(lambda number: self.usual(number[0]).rjust(len(number[0])), text)
        return _UNUSUAL.sub(_plain_amount, text)


def _plain_amount(number: re.Match[str]) -> str:
    """Beside its currency or scale, "412 480" or "84,3" is one amount, however the rest of the file writes them."""
    start, end = number.span()
    before, after = number.string[max(start - 20, 0) : start], number.string[end : end + 20]
    has_measure = _MEASURE_AFTER.match(aligned(after)) and not _NAME_BEFORE.search(before)
    if has_hanzi(before + after) or not (_MONEY_BEFORE.search(aligned(before)) or has_measure):
        return number[0]
    marks = Marks(decimal_comma="," in number[0] or not number["spaced"], spaces=True, pairs=bool(number["paired"]))
    return marks.usual(number[0]).rjust(len(number[0]))


def settle_numbers(
    cells: Sequence[Draft], locate: Locate | None, semicolons: bool, prose: str, points: int = 0
) -> Marks:
    """Rewrites the cells in the usual way. `locate` names a cell's place in a data file, which must leave no doubt.

    `points` counts the file's other figures that are `SETTLED`.
    """
    numbers = [(cell, match) for cell in cells if not cell.text.isdigit() and (match := _NUMBER.fullmatch(cell.text))]
    doubtful, commas = [], []
    for cell, match in numbers:
        if _EITHER.fullmatch(match[2]):
            doubtful.append(cell)
        elif _POINT.fullmatch(match[2]):
            points += 1
        elif _COMMA.fullmatch(match[2]):
            commas.append(cell)
    if locate:
        decimal_comma = _in_data(doubtful, commas, points, semicolons, locate)
    else:
        decimal_comma = _in_document(cells, doubtful, len(commas), points, prose)
    # In a document, one "12 345" may be two figures run together, and so may any number like "210 198".
    spaced = [match[2] for _, match in numbers if _SPACED.fullmatch(match[2])]
    are_usual = len(spaced) > min(max(len(doubtful), 1), 2) and not all(map(_TWINS.fullmatch, spaced))
    paired = sum(_PAIRED.fullmatch(match[2]) is not None for _, match in numbers)
    marks = Marks(
        decimal_comma,
        spaces=bool(locate) or decimal_comma or are_usual,
        rupees=_is_said(_RUPEE, cells, prose),
        pairs=paired > 2 and _is_said(_LAKH, cells, prose),
    )
    for cell, match in numbers:
        cell.text = match[1] + marks.usual(match[2]) + match[3]
    for cell in cells if marks.rupees else ():
        cell.text = cell.text.replace("`", "₹")
    _settle_triangles(cells, prose)
    return marks


def _in_data(doubtful: list[Draft], commas: list[Draft], points: int, semicolons: bool, locate: Locate) -> bool:
    # One "12,34" among many "1,234" is likelier a slip than the file's way of writing.
    rivals = sum("," in cell.text for cell in doubtful)
    convincing = semicolons or len(commas) > rivals or any("." in cell.text for cell in commas)
    decimal_comma = len(commas) > points and convincing
    in_doubt = points > 0 if decimal_comma else (semicolons or bool(commas)) and points <= len(commas)
    if doubtful and in_doubt:
        raise Unreadable(
            f'{locate(doubtful[0])}: the mark in "{doubtful[0].text}" may set off decimals or thousands, and the other '
            "numbers do not settle it. Save the file as XLSX, or as CSV with commas between fields and decimal points."
        )
    return decimal_comma


def _in_document(cells: Sequence[Draft], doubtful: list[Draft], commas: int, points: int, prose: str) -> bool:
    """Few figures have three decimals, so each "84.310" is a vote for the decimal comma, and each "84,310" against."""
    dotted = sum("." in cell.text for cell in doubtful)
    if said := sum("," in each[0] and _plain_amount(each) != each[0] for each in _UNUSUAL.finditer(prose)):
        commas, points = commas + said, points + len(_USUAL.findall(prose))
    if commas + dotted <= points + len(doubtful) - dotted:
        return False
    if commas > points // 3:
        return True
    # Nobody reports in thousands to three decimals.
    return not points and dotted == len(doubtful) > 2 and _is_said(_THOUSANDS, cells, prose)


def _settle_triangles(cells: Sequence[Draft], prose: str) -> None:
    """Japanese reports print △ or ▲ for minus. Where something else is, or ▼ occurs too, they are arrows."""
    if not (marked := [cell for cell in cells if cell.text.startswith(("△", "▲"))]):
        return
    arrows = "△▲" if _is_said(_DOWN, cells, prose) else "▲" * any(_NEGATIVE.match(cell.text) for cell in cells)
    for cell in marked:
        if cell.text[0] in arrows and cell.text[1:].lstrip(" $£€¥")[:1].isdigit():
            cell.text = f"+{cell.text[1:].lstrip()}"


def _is_said(words: re.Pattern[str], cells: Sequence[Draft], prose: str) -> bool:
    return bool(words.search(prose)) or any(words.search(cell.text) for cell in cells)
