"""The test point that a photo's file or folder is named after."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from roadqa.projects.names import name_words

# Such a name is a test point's even if the field sheet that lists it has yet to arrive.
PLAINLY_A_POINT = re.compile(r"(?<![^\W_])TP[ _-]?\d{1,5}(?![^\W_])", re.IGNORECASE)
Words = tuple[str, ...]


def point_named(paths: Iterable[str], point_names: Iterable[str]) -> str:
    """Empty unless all the paths that name a point name the same one."""
    known = {name_words(name): name for name in point_names}
    named = {name_words(name): name for path in paths for name in _named_in(path, known)}
    return next(iter(named.values())) if len(named) == 1 else ""


def _named_in(path: str, known: dict[Words, str]) -> list[str]:
    """The file's own name comes first, then its folder's."""
    where = PurePosixPath(path)
    for text in (where.stem, where.parent.name):
        found = [words for words in known if _holds(name_words(text), words)]
        longest = [words for words in found if not any(_is_part(words, it) for it in found)]
        if names := [known[words] for words in longest] or PLAINLY_A_POINT.findall(text):
            return names
    return []


def _holds(text: Words, name: Words) -> bool:
    """IMG_0012 is not the point 12: a bare number or word must be the whole name."""
    is_telling = len(name) > 1 and not all(word.isdigit() for word in name)
    return name == text or (is_telling and _is_part(name, text))


def _is_part(part: Words, whole: Words) -> bool:
    starts = range(len(whole) - len(part) + 1)
    return part != whole and any(whole[at : at + len(part)] == part for at in starts)
