"""The sums of all processes' meters, kept beside the rate limits: in Redis, or in a file."""

import json
import sqlite3
import time
from functools import cache
from typing import Any, NamedTuple

from django.conf import settings

from roadqa.web.counters import FileStore, RedisStore

PRESENCE_LASTS_S = 30
AMOUNTS, PRESENT = "roadqa:meter:amounts", "roadqa:meter:present"
ADD_ONCE = """
if tonumber(redis.call('GET', KEYS[2]) or 0) >= tonumber(ARGV[1]) then return end
redis.call('SET', KEYS[2], ARGV[1], 'EX', 86400)
for key, amount in pairs(cjson.decode(ARGV[2])) do
    redis.call('HINCRBYFLOAT', KEYS[1], key, amount)
end
"""


class Presence(NamedTuple):
    """A running process, and the disk of its data folder."""

    host: str
    role: str
    open_sockets: int
    free_bytes: int
    total_bytes: int


class FileTotals(FileStore):
    def add_batch(self, sender: str, number: int, batch: dict[str, float]) -> None:
        """One statement, which leaves no doubt whether it was stored."""
        self._run(
            "INSERT INTO amount SELECT key, value FROM json_each(?) WHERE true "
            "ON CONFLICT DO UPDATE SET total = total + excluded.total",
            json.dumps(batch),
        )

    def amounts(self) -> dict[str, float]:
        return dict(self._run("SELECT name, total FROM amount"))

    def note_presence(self, sender: str, presence: Presence) -> None:
        now = time.time()
        self._run("DELETE FROM present WHERE ends_at < ?", now)
        row = (sender, json.dumps(presence), now + PRESENCE_LASTS_S)
        self._run("REPLACE INTO present VALUES (?, ?, ?)", *row)

    def presences(self) -> list[Presence]:
        rows = self._run("SELECT facts FROM present WHERE ends_at >= ?", time.time())
        return [Presence(*json.loads(facts)) for [facts] in rows]

    def _connect(self) -> sqlite3.Connection:
        made = super()._connect()
        made.executescript(
            "CREATE TABLE IF NOT EXISTS amount (name PRIMARY KEY, total);"
            "CREATE TABLE IF NOT EXISTS present (name PRIMARY KEY, facts, ends_at)"
        )
        return made


class RedisTotals(RedisStore):
    def add_batch(self, sender: str, number: int, batch: dict[str, float]) -> None:
        keys = (AMOUNTS, f"roadqa:meter:batch:{sender}")
        self.client.eval(ADD_ONCE, len(keys), *keys, str(number), json.dumps(batch))

    def amounts(self) -> dict[str, float]:
        return {key.decode(): float(amount) for key, amount in self._hash(AMOUNTS).items()}

    def note_presence(self, sender: str, presence: Presence) -> None:
        self.client.hset(PRESENT, sender, json.dumps([self._now_s() + PRESENCE_LASTS_S, presence]))

    def presences(self) -> list[Presence]:
        now_s = self._now_s()
        noted = {sender: json.loads(note) for sender, note in self._hash(PRESENT).items()}
        if gone := [sender for sender, (ends_s, _) in noted.items() if ends_s < now_s]:
            self.client.hdel(PRESENT, *gone)
        return [Presence(*facts) for ends_s, facts in noted.values() if ends_s >= now_s]

    def _hash(self, name: str) -> Any:
        return self.client.hgetall(name)

    def _now_s(self) -> int:
        """By Redis's clock, so that machines need not agree on the time."""
        now: Any = self.client.time()
        return now[0]


@cache
def totals() -> FileTotals | RedisTotals:
    url = settings.REDIS_URL
    return RedisTotals(url) if url else FileTotals(settings.RATES_FILE)
