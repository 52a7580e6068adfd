import io
from contextlib import closing
from pathlib import Path

import pypdfium2

_LONG_SIDE_PIXELS = 1600


def render_page(path: Path, number: int) -> bytes:
    """A PDF's page as a PNG."""
    with closing(pypdfium2.PdfDocument(path)) as document:
        page, picture = document[number - 1], io.BytesIO()
        page.render(scale=_LONG_SIDE_PIXELS / max(page.get_size())).to_pil().save(picture, "PNG", compress_level=1)
    return picture.getvalue()
