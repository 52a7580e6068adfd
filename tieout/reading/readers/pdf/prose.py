"""Lines joined into paragraphs, and the level of those that are headings."""

from tieout.reading.readers.pdf import cues
from tieout.reading.readers.pdf.lines import Line
from tieout.reading.readers.pdf.shapes import ASCENT, DESCENT, Area, Paragraph

_SENTENCE_ENDS = (".", "。", ":", "：", "；", "！", "？")


def paragraphs(lines: list[Line], left: float, right: float) -> list[Paragraph]:
    """`left` and `right` are the margins of the text that these lines are part of."""
    found: list[Paragraph] = []
    for index, line in enumerate(lines):
        text = line.text
        area = Area(line.left, line.base - ASCENT * line.size, line.right, line.base + DESCENT * line.size)
        if index and _goes_on(found[-1], lines[index - 1], line, left, right):
            paragraph = found[-1]
            paragraph.text = cues.join_lines(paragraph.text, text)
            paragraph.lines.append((len(paragraph.text) - len(text), area))
            paragraph.bold &= line.bold
        else:
            found.append(Paragraph(text, [(0, area)], line.size, line.bold))
    return found


def heading_level(paragraph: Paragraph, body_size: float) -> int | None:
    text = paragraph.text
    chinese = any(map(cues.is_wide, text[:8]))
    if len(paragraph.lines) > 2 or len(text) > (50 if chinese else 160) or text.endswith(("。", "；", ";", ",", "，")):
        return None
    large = paragraph.size > 1.15 * body_size
    for pattern, level in cues.HEADINGS:
        if pattern.match(text):
            plain_title = "，" not in text if chinese else len(text) < 100 and (text.isupper() or text[-1] != ".")
            listed = text[-1].isdigit() and text.rpartition(" ")[2].isdigit() and len(text.split()) > 2
            return level if (paragraph.bold or large or plain_title) and not listed else None
    stands_out = paragraph.bold or (large and len(text) < 60 and not cues.ITEM.match(text))
    if not stands_out or text[0] in "(（" or text[0].islower() or "：" in text:
        return None
    if sum(map(str.isalpha, text)) < max(len(text) / 2, 2) or (text[-1] == "." and len(text) > 60):
        return None
    if chinese:
        return 2 if paragraph.size > 1.3 * body_size else 4 if large else 6
    return 4 if large or text.isupper() else 5


def _goes_on(paragraph: Paragraph, above: Line, line: Line, left: float, right: float) -> bool:
    size, first, before = line.size, line.phrases[0].text, above.phrases[-1].text
    chinese = cues.is_wide(first[0]) or cues.is_wide(before[-1])
    if line.base - above.base > (2.5 if chinese else 1.65) * size or abs(size - above.size) > 0.13 * size:
        return False
    ended = before.endswith(_SENTENCE_ENDS)
    if cues.ITEM.match(first) and (ended or chinese or first[0] != "("):
        return False
    if not chinese and first[0].islower() and not ended and line.left < above.right:
        return True
    word = len(cues.first_word(first)) + 1
    room = right - above.right - (line.phrases[0].right - line.left) * word / len(first)
    ragged = not ended and not chinese and above.right - above.left > 0.75 * (right - left) and len(before) > 35
    if (
        (room > 1.5 * size and not ragged)
        or above.left > (left + right) / 2
        or (above.bold and not line.bold and room > 0)
    ):
        return False
    if len(above.phrases) > 1 and above.phrases[-1].left - above.phrases[-2].right > 4 * size:
        return False
    hanging = len(paragraph.lines) == 1 and not ended
    return line.left < above.left + size or (hanging and line.left < above.left + 6 * size)
