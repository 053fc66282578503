"""A small run of `python -m benchmarks.fleet`."""

import os
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

pytestmark = pytest.mark.skipif(
    not os.environ.get("ROADQA_TEST_DATABASE_URL"), reason="Needs the servers: .ci/with-servers"
)


def test_each_job_finishes_once_while_everything_is_killed_in_turn():
    from benchmarks.fleet.installation import Installation
    from benchmarks.fleet.trial import MIX, VICTIMS, Trial

    # A photo would have three processes import torch.
    mix = {kind: share for kind, share in MIX.items() if kind != "photo"}
    with ExitStack() as stack:
        # Not pytest's folder, which PostgreSQL's own user may not enter.
        folder = Path(stack.enter_context(TemporaryDirectory()))
        stack.callback(lambda: [print(log.read_text()[-5000:]) for log in folder.glob("*.log")])
        trial = Trial(Installation(folder, stack), seed=1)
        trial.run(jobs=40, rounds=1, mix=mix, long=False)
        assert trial.faults() == []
    assert (len(trial.cases) + len(trial.reports), set(trial.kills)) == (40, set(VICTIMS))
