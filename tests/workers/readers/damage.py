"""Ways to spoil a file. Each takes its bytes and a seeded `Random`."""

import os
import re
from zipfile import ZIP_STORED

from tests.workers.readers.containers import unzipped, zipped

SEEDS = int(os.environ.get("ROADQA_TEST_SEEDS", "24"))
NUMBER = re.compile(rb"-?\d+(?:\.\d+)?")
ODD_NUMBERS = [
    *b"nan inf -inf 1e308 -1e308 1e-308 5e-324 1e38 1e18 1e12 1e9 1e-9 0 -1 4294967296".split(),
    *(b"", b"9" * 400, b"9" * 5000, "²".encode(), b"0x10", b"1_0", b"00000", b"99999"),
]
ODD_WORDS = [b"\0" * 4, b"\xff" * 4, b"\xff\xff\xff\x7f", b"\x7f\xff\xff\xff", b"\1\0\0\0"]
ODD_WORDS += [b"\0\0\xc0\x7f", b"\0\0\x80\x7f", b"\xff\xff\x7f\x7f", b"\xff\xff\xef\x7f"]
ODD_MARKS = [*b'" , ; < > { [ & # : ( . - \\'.split(), b"\n", b"\r", b"\0", b"\t", b"\xe2\x80\xa8"]


def _place(size, random):
    """Headers and trailers decide most, so they are hit most."""
    near = random.randrange(min(size, random.choice([64, 400])))
    return random.choice([near, near, size - 1 - near, random.randrange(size)])


def _spliced(content, at, length, new):
    return content[:at] + new + content[at + length :]


def garbled(content, random):
    for _ in range(random.choice([1, 2, 8])):
        content = _spliced(content, _place(len(content), random), 1, random.randbytes(1))
    return content


def odd_word(content, random):
    return _spliced(content, _place(len(content), random) & ~1, 4, random.choice(ODD_WORDS))


def odd_mark(content, random):
    return _spliced(content, _place(len(content), random), 0, random.choice(ODD_MARKS))


def stretched(content, random):
    """A long run of one thing makes a careless pattern take minutes."""
    run = random.choice([b"1", b" ", b"a", b"(", b"a ", b"1,", b".", b"-", b"1 ", b"_"]) * 30_000
    return _spliced(content, _place(len(content), random), 0, run + random.choice([b"", b"x"]))


def cut(content, random):
    return content[: 1 + _place(len(content), random)]


def holed(content, random):
    return _spliced(content, 1 + _place(len(content), random), random.choice([1, 9, 500]), b"")


def odd_number(content, random):
    found = NUMBER.search(content, _place(len(content), random))
    if not found:
        return odd_word(content, random)
    return _spliced(content, found.start(), len(found[0]), random.choice(ODD_NUMBERS))


def odd_column(content, random):
    """One place in most lines is set to one value, or scaled out of all reason."""
    place, first = random.randrange(8), random.choice([0, 1, 150])
    exponent, value = random.choice([b"e300", b"e30", b"e6", b"e-6", b"e-300"]), None
    if random.random() < 0.4:
        value = random.choice(ODD_NUMBERS)[:400]

    def changed(line):
        if not (found := list(NUMBER.finditer(line))):
            return line
        old = found[place % len(found)]
        return _spliced(line, old.start(), len(old[0]), value or old[0] + exponent)

    lines = content.split(b"\n")
    return b"\n".join([*lines[:first], *map(changed, lines[first:])])


def rearranged(content, random):
    """A run of lines, tags or members is lost, repeated or reversed."""
    parts = re.split(rb"(?<=[\n>\]}])", content)
    start = _place(len(parts), random)
    run = slice(start, start + random.choice([1, 2, len(parts)]))
    parts[run] = random.choice([[], parts[run] * 2, parts[run][::-1], parts[start:][:1] * 30])
    return b"".join(parts)


WAYS = [garbled, odd_word, odd_mark, cut, holed, odd_number, odd_number, odd_column, rearranged]
WAYS += [stretched]


def damaged(content, random):
    """A zip's checksums would hide its members' readers, so these are mostly spoilt within it."""
    content = content.encode() if isinstance(content, str) else content
    if content.startswith(b"PK\3\4") and random.random() < 0.75:
        members = unzipped(content)
        filled = list(filter(members.get, members))
        name = random.choice([*filled, *filled[-1:] * 2])
        return zipped(members | {name: damaged(members[name], random)}, ZIP_STORED)
    for way in random.choices(WAYS, k=random.choice([1, 1, 2])):
        content = way(content, random) or b" "
    return content
