"""Which documents of the public sets are kept from training and tuning."""

import zlib


def is_test(document: str, company: str | None) -> bool:
    """Three in ten, by company where there is one: FinQA and ConvFinQA share documents."""
    return zlib.crc32((company or document).encode()) % 10 < 3
