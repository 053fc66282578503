import os
import time

import pytest

from roadqa.storage.cache import LIFE_S, Cache, holding


@pytest.fixture
def cache(tmp_path, settings):
    settings.STORAGE_CACHE_BYTES, settings.DISK_RESERVE_BYTES = 250, 0
    return Cache(tmp_path)


def age(path, age_s):
    os.utime(path, (time.time() - age_s,) * 2)


def add(cache, key, age_s=0):
    draft = cache.copies.with_name("draft")
    draft.write_bytes(key.encode() * 100)
    age(path := cache.add(key, draft), age_s)
    return path


def kept(cache):
    return "".join(sorted(path.name for path in cache.copies.iterdir()))


def test_the_longest_unused_goes_first(cache):
    add(cache, "a", 900)
    add(cache, "b", 800)
    age(cache.find("a"), 700)
    add(cache, "c")
    assert (kept(cache), cache.find("b")) == ("ac", None)


def test_what_a_job_uses_stays_until_it_ends(cache):
    with holding():
        paths = [add(cache, key, 900 - number) for number, key in enumerate("abc")]
        age(paths[0].parent, 900)
        Cache(cache.copies.parent).trim()
        assert kept(cache) == "abc"
        cache.forget("c")
        assert paths[2].read_bytes() == b"c" * 100
    add(cache, "d")
    assert (kept(cache), list(cache.held.iterdir())) == ("bd", [])


def test_old_copies_and_a_killed_job_s_links_go(cache):
    path = add(cache, "a", LIFE_S + 1)
    (cache.held / "killed").mkdir(parents=True)
    (cache.held / "killed" / "a").hardlink_to(path)
    age(cache.held / "killed", 900)
    cache.trim()
    assert (kept(cache), list(cache.held.iterdir())) == ("", [])
