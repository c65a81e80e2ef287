"""Unicode normalization of input text, and escaping of text for terminals and figures."""

from __future__ import annotations

import re
from unicodedata import normalize

# This pattern matches control characters and the code points that are invalid in XML or UTF-8.
_UNPRINTABLE_PATTERN = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def escape_unprintable(text: str, *, allowed_characters: str = "") -> str:
    """Replace the unprintable characters of `text` with escape sequences, except those in `allowed_characters`."""
    return _UNPRINTABLE_PATTERN.sub(
        lambda match: match[0] if match[0] in allowed_characters else ascii(match[0])[1:-1], text
    )


def normalize_text(text: str) -> str:
    """Return `text` in NFC form, with byte order marks removed and no-break spaces replaced by spaces."""
    return normalize("NFC", text).replace("\ufeff", "").replace("\xa0", " ")
