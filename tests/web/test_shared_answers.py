import gzip
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from roadqa.web import shared_answers
from roadqa.web.shared_answers import SharedAnswers


def test_those_who_ask_together_share_one_making():
    answers, made, together = SharedAnswers(), [], threading.Barrier(8)

    def ask(_):
        together.wait()
        return answers.zipped("tile", lambda: made.append(1) or b"lines")

    with ThreadPoolExecutor(8) as threads:
        assert set(map(gzip.decompress, threads.map(ask, range(8)))) == {b"lines"}
    assert made == [1]


def test_a_failure_is_not_kept():
    answers = SharedAnswers()
    with pytest.raises(ZeroDivisionError):
        answers.zipped("tile", lambda: 1 / 0)
    assert gzip.decompress(answers.zipped("tile", lambda: b"lines")) == b"lines"


def test_the_least_recently_asked_goes_when_room_runs_out(monkeypatch):
    monkeypatch.setattr(shared_answers, "MOST_BYTES", 2500)
    answers, made = SharedAnswers(), []
    for key in "abacab":
        answers.zipped(key, lambda key=key: made.append(key) or os.urandom(1000))
    assert made == list("abcb")
