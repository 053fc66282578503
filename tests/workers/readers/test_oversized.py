"""Past a limit, a file is refused for that cause. benchmarks/limits.py measures what it costs."""

from contextlib import suppress

import pytest

from tests.workers.readers.oversized import SMALL
from tests.workers.readers.reading import read, stored
from workers.methods import recognise
from workers.refusals import Refusal


@pytest.mark.parametrize("case", SMALL.values(), ids=SMALL)
def test_a_file_past_a_limit_is_refused(tmp_path, case):
    files = stored(tmp_path, {case.name: case.make()})
    with suppress(Refusal):
        recognise(files)
    with pytest.raises(Refusal) as raised:
        read(case.reader, files)
    assert raised.value.code == case.code
