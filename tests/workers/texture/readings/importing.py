"""Runs the method on a table given as text."""

import json

import pytest

from tests.workers.formats.table_files import text_file
from workers.refusals import NeedsAnswer
from workers.texture.readings.spec import SPEC


def imported(folder, content, **settings):
    outcome = SPEC.run([text_file(folder, content)], settings)
    json.dumps(outcome.rows, allow_nan=False)
    return outcome


def column(outcome, key):
    return [row.get(key) for row in outcome.rows]


def question(folder, content, **settings):
    with pytest.raises(NeedsAnswer) as caught:
        imported(folder, content, **settings)
    return caught.value.setting
