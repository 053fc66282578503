"""Real files with known answers. Their licences keep them out of the repository."""

import os
from pathlib import Path

import pytest

ROOT = Path(os.environ.get("ROADQA_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))


def outside(relative):
    path = ROOT / relative
    if not path.exists():
        if os.environ.get("CI"):
            pytest.fail(f"{relative} is missing from the outside test data")
        pytest.skip(f"{relative} is not here; point ROADQA_TEST_DATA at the outside test data")
    return path
