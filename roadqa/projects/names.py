"""When two names of a site, lane, test point, layer or mix are the same."""

import re
import unicodedata

_LETTER = r"[^\W\d_]"
# Thai and Indic scripts write vowels as marks, which `\w` leaves out.
_MARKS = "".join(it for it in map(chr, range(0x2000)) if unicodedata.category(it)[0] == "M")
_WORD = re.compile(rf"(?P<decimals>(?<=\d[.,])\d+)|\d+|(?:{_LETTER}[{_MARKS}]*)+|\+(?!\s*\d)")


def name_words(name: object) -> tuple[str, ...]:
    """Names match whatever their case, spacing, punctuation and leading zeros: P-01 is p1.

    A plus that no number follows is a word, since SMA 11+ is another mix than SMA 11. Decimals
    keep their zeros, since km 12.05 is another point than km 12.5.
    """
    found = _WORD.finditer(unicodedata.normalize("NFKC", str(name)).casefold())
    words = tuple(word["decimals"] or word[0].lstrip("0") or "0" for word in found)
    return words or (str(name),)
