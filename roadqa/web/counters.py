"""Counts within a window of time, shared by the web processes through Redis or a file.

Each process also keeps what it last knew, and counts on alone while the shared store is away.
"""

import logging
import sqlite3
import threading
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings

SWEEP_EVERY_S = 60
LEFT_ALONE_S = 5
PATIENCE_S = 0.5

logger = logging.getLogger(__name__)


@dataclass
class Tally:
    count: int
    ends_at: float
    unshared: int = 0


class FileStore:
    """Losing it loses nothing that matters, so it never waits for the disk."""

    faults: type[Exception] = sqlite3.Error

    def __init__(self, path: Path):
        self.path, self.lock = path, threading.Lock()
        self.connection: sqlite3.Connection | None = None

    def add(self, name: str, amount: int, window_s: int) -> tuple[int, float]:
        now = time.time()
        self._run("DELETE FROM tally WHERE ends_at <= ?", now)
        adding = "ON CONFLICT DO UPDATE SET count = count + excluded.count RETURNING count, ends_at"
        return self._run(
            f"INSERT INTO tally VALUES (?, ?, ?) {adding}", name, amount, now + window_s
        )[0]

    def forget(self, name: str) -> None:
        self._run("DELETE FROM tally WHERE name = ?", name)

    def _run(self, statement: str, *values: object) -> list[Any]:
        with self.lock:
            self.connection = self.connection or self._connect()
            return self.connection.execute(statement, values).fetchall()

    def _connect(self) -> sqlite3.Connection:
        made = sqlite3.connect(self.path, PATIENCE_S, isolation_level=None, check_same_thread=False)
        made.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF;"
            "CREATE TABLE IF NOT EXISTS tally (name PRIMARY KEY, count, ends_at);"
            "CREATE INDEX IF NOT EXISTS ending ON tally (ends_at)"
        )
        return made


class RedisStore:
    def __init__(self, url: str):
        import redis
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        self.faults: type[Exception] = redis.RedisError
        waits = {"socket_timeout": PATIENCE_S, "socket_connect_timeout": PATIENCE_S}
        self.client = redis.Redis.from_url(url, retry=Retry(NoBackoff(), 0), **waits)

    def add(self, name: str, amount: int, window_s: int) -> tuple[int, float]:
        key, steps = f"roadqa:rate:{name}", self.client.pipeline()
        steps.set(key, 0, ex=window_s, nx=True)
        steps.incrby(key, amount)
        steps.pttl(key)
        _, count, left_ms = steps.execute()
        return count, time.time() + left_ms / 1000

    def forget(self, name: str) -> None:
        self.client.delete(f"roadqa:rate:{name}")


class Counters:
    def __init__(self, store: FileStore | RedisStore):
        self.store, self.lock = store, threading.Lock()
        self.tallies: dict[str, Tally] = {}
        self.swept_at = self.away_until = 0.0

    def add(self, name: str, amount: int, window_s: int, batch: int = 1) -> tuple[int, float]:
        """The count, and when it ends. The store is told once `batch` has built up here."""
        with self.lock:
            tally = self._current(name, window_s)
            tally.count += amount
            tally.unshared += amount
            if abs(tally.unshared) < batch or time.time() < self.away_until:
                return tally.count, tally.ends_at
            known, unshared, tally.unshared = (tally.count, tally.ends_at), tally.unshared, 0
        try:
            known = self.store.add(name, unshared, window_s)
        except self.store.faults as fault:
            self._leave_alone(fault)
            with self.lock:
                tally.unshared += unshared
            return known
        with self.lock:
            tally.count, tally.ends_at = known[0] + tally.unshared, known[1]
        return known

    def forget(self, name: str) -> None:
        with self.lock:
            self.tallies.pop(name, None)
        try:
            if time.time() >= self.away_until:
                self.store.forget(name)
        except self.store.faults as fault:
            self._leave_alone(fault)

    def _current(self, name: str, window_s: int) -> Tally:
        now = time.time()
        if now - self.swept_at > SWEEP_EVERY_S:
            self.tallies = {key: each for key, each in self.tallies.items() if each.ends_at > now}
            self.swept_at = now
        if name not in self.tallies or self.tallies[name].ends_at <= now:
            self.tallies[name] = Tally(0, now + window_s)
        return self.tallies[name]

    def _leave_alone(self, fault: Exception) -> None:
        self.away_until = time.time() + LEFT_ALONE_S
        logger.warning("This process is counting its rate limits alone: %s", fault)


@cache
def counters() -> Counters:
    url = settings.REDIS_URL
    return Counters(RedisStore(url) if url else FileStore(settings.RATES_FILE))
