"""Every reader gives a result or a refusal. For a longer search, set ROADQA_TEST_SEEDS=1000."""

from contextlib import suppress
from random import Random

import pytest

from tests.workers.readers.damage import SEEDS, damaged
from tests.workers.readers.good import GOOD
from tests.workers.readers.reading import read, stored
from workers.methods import ALL_NAMES, recognise
from workers.refusals import Refusal


def assert_answers(folder, reader, contents):
    files = stored(folder, contents)
    with suppress(Refusal):
        recognise(files)
    with suppress(Refusal):
        read(reader, files)


def spoilt(kind, contents, seed):
    name = next(iter(contents))
    return contents | {name: damaged(contents[name], Random(f"{kind} {seed}"))}


def test_every_method_that_reads_no_photo_is_tried():
    assert set(ALL_NAMES) - {it for it, _ in GOOD.values()} == {"photo", "photoset", "coating"}


@pytest.mark.parametrize("kind", GOOD)
def test_a_damaged_file_gives_a_result_or_a_refusal(tmp_path, kind):
    reader, make = GOOD[kind]
    contents = make()
    assert read(reader, stored(tmp_path, contents))
    for seed in range(SEEDS):
        print(f"Seed {seed}")
        assert_answers(tmp_path, reader, spoilt(kind, contents, seed))
