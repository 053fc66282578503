"""50 people browse and 500 more sockets listen, while files arrive and jobs run.

    python -m benchmarks.load_speed [--processes N] [--think LEAST_S MOST_S] [--keep DIR]
    .ci/with-servers python -m benchmarks.load_speed      (on PostgreSQL and Redis)

Half are in the sample project and half in a large one (agency_data.py). Each of the 50 takes a
step every 3 to 6 s (browsing.py), and has their page's socket. The 500 others are pages in
background tabs, each under a session of its own. Each project gets a laser profile every 10 s,
and a 20-minute drive is analysed again and again. This program shares the machine with the server.
"""

import argparse
import asyncio
import itertools
import random
import re
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import soundfile
import uvloop

from benchmarks.agency_data import filled
from benchmarks.browsing import THINK_S, Person, Project, Record, listen
from roadqa.cli.sending.connection import Connection
from roadqa.cli.sending.sender import Sender, Sent
from tests.fixtures.server import Server, services

TARGET_MS = 300
WARM_UP_S = 10
RESULT_EVERY_S = 10.0
DRIVE_S = 20 * 60
FILES = """
from roadqa.workspace.samples.parts import download
for name in ("profile.csv", "drive.wav"):
    open(f"{folder}/{name}", "wb").write(download(name))
"""
JOBS_AND_EVENTS = """
from roadqa.jobs.models import Event, Job
jobs = Job.objects.exclude(started_at=None).values_list("state", "started_at", "finished_at")
result = {
    "jobs": [(state, a.timestamp(), b and b.timestamp()) for state, a, b in jobs],
    "events": {event.pk: event.created_at.timestamp() for event in Event.objects.all()},
}
"""


class Technician(threading.Thread):
    """Hands in one piece of work after another, and sees each to its end."""

    def __init__(self, sender: Sender, file: Path, every_s: float, record: Record):
        super().__init__(daemon=True)
        self.sender, self.file, self.every_s, self.record = sender, file, every_s, record
        self.is_done = threading.Event()

    def run(self) -> None:
        pause_s = random.uniform(0, self.every_s)
        while not self.is_done.wait(pause_s):
            due_at = time.monotonic() + self.every_s
            self.sender.follow(sent := self.hand_in())
            if sent.refusal:
                self.record.faults.append(f"{self.file.name}: {sent.refusal}")
            pause_s = due_at - time.monotonic()

    def hand_in(self) -> Sent:
        """A first line of its own makes it a new file."""
        path = self.file.with_stem(f"{self.file.stem}-{time.time_ns()}")
        path.write_bytes(f"# {path.name}\n".encode() + self.file.read_bytes())
        return self.sender.send((path,))


class Reanalyser(Technician):
    """Uploads a long drive once, and has it analysed with one calibration after another."""

    files: list[dict] | None = None

    def hand_in(self) -> Sent:
        self.files = self.files or self.sender.upload((self.file,))
        body = {**self.sender.instructions, "files": self.files, "method": "drive"}
        body["settings"] = {"pa_per_unit": random.uniform(19, 21)}
        sent = Sent((self.file,))
        sent.take(self.sender.connection.request("POST", self.sender.submissions, json=body).json())
        return sent


def technicians(server: Server, facts: dict, folder: Path, record: Record) -> list[Technician]:
    server.django(f"folder = {str(folder)!r}{FILES}")
    profile = (folder / "profile.csv").read_text()
    (folder / "motorway.csv").write_text(re.sub("(?m)^Road: .*", "Road: Road 0", profile))
    sound, rate = soundfile.read(folder / "drive.wav", dtype="int16", always_2d=True)
    long_sound = np.resize(sound, (DRIVE_S * rate, sound.shape[1]))
    soundfile.write(folder / "drive.wav", long_sound, rate)

    def sender(project: str) -> Sender:
        return Sender(Connection(server.url, facts["token"], facts["projects"][project]), None, {})

    return [
        Technician(sender("sample"), folder / "profile.csv", RESULT_EVERY_S, record),
        Technician(sender("large"), folder / "motorway.csv", RESULT_EVERY_S, record),
        Reanalyser(sender("sample"), folder / "drive.wav", 0, record),
    ]


def project_of(server: Server, token: str, project_id: int) -> Project:
    address, query = f"projects/{project_id}/measurements/", {"quantity": "mpd_mm", "page_size": 1}
    with server.api(token) as api:
        count = api.get(address, params=query).json()["count"]
        pages = random.Random(0).sample(range(1, count), 40)
        rows = [api.get(address, params=query | {"page": n}).json()["results"][0] for n in pages]
    return Project(project_id, [row for row in rows if row["lon"] and row["from_m"]])


async def crowd(server: Server, facts: dict, record: Record, options: argparse.Namespace) -> float:
    """Returns when the timed part began."""
    projects = [project_of(server, facts["token"], pk) for pk in facts["projects"].values()]
    people = list(zip(facts["sessions"], itertools.cycle(projects)))
    with suppress(TimeoutError):
        async with asyncio.timeout(None) as limit, asyncio.TaskGroup() as group:
            for session, project in people[: options.sockets]:
                url = f"{server.url}/ws/projects/{project.id}/"
                group.create_task(listen(url, session, record, lambda batch: None))
                await asyncio.sleep(0.01)
            for seed, (session, project) in enumerate(people[: options.people]):
                person = Person(server.url, session, project, record, seed, options.think)
                group.create_task(person.browse())
            await asyncio.sleep(WARM_UP_S)
            record.times_ms.clear()
            record.heard_at.clear()
            began, before = time.time(), cpu_times(server)
            limit.reschedule(asyncio.get_running_loop().time() + options.seconds)
    used = {name: (s - before[name]) / options.seconds for name, s in cpu_times(server).items()}
    print("Share of a core:", ", ".join(f"{name} {share:.0%}" for name, share in used.items()))
    return began


def cpu_times(server: Server) -> dict[str, float]:
    children = psutil.Process(server.process.pid).children()
    groups = {
        name: [child for child in children if name in " ".join(child.cmdline()).split()]
        for name in ("roadqa.web.process", "quick", "batch")
    }
    groups["this program"] = [psutil.Process()]
    return {name: sum(sum(it.cpu_times()[:2]) for it in group) for name, group in groups.items()}


def line(name: str, times_ms: list[float]) -> float:
    median, p95, most = np.percentile(times_ms, [50, 95, 100])
    print(f"{name:22}{len(times_ms):8,}{median:8.0f}{p95:8.0f}{most:8.0f}")
    return p95


def report(record: Record, history: dict, began: float, seconds: float) -> float:
    print(f"{'ms':22}{'count':>8}{'median':>8}{'p95':>8}{'most':>8}")
    for kind, times_ms in sorted(record.times_ms.items()):
        line(kind, times_ms)
    made_at = history["events"]
    heard = [(made_at[str(pk)], at) for pk, times in record.heard_at.items() for at in times]
    line("event to socket", [1000 * (at - made) for made, at in heard])
    jobs = [(a - began, (b or np.inf) - began) for _, a, b in history["jobs"]]
    busy = np.mean([any(a <= t < b for a, b in jobs) for t in np.linspace(0, seconds, 1000)])
    ended = sum(0 < b < seconds for _, b in jobs)
    print(f"{ended} jobs ended, and one or more ran for {busy:.0%} of the time")
    return line("all requests", [ms for times in record.times_ms.values() for ms in times])


def measure(server: Server, facts: dict, folder: Path, options: argparse.Namespace) -> bool:
    record = Record()
    staff = technicians(server, facts, folder, record)
    for technician in staff:
        technician.start()
    began = uvloop.run(crowd(server, facts, record, options))
    for technician in staff:
        technician.is_done.set()
    for technician in staff:
        technician.join()
    p95 = report(record, server.django(JOBS_AND_EVENTS), began, options.seconds)
    print(f"p95 {p95:.0f} ms, against {TARGET_MS} ms; {len(record.faults)} faults")
    print(*sorted(set(record.faults))[:10], sep="\n")
    return p95 < TARGET_MS and not record.faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--people", type=int, default=50)
    parser.add_argument("--sockets", type=int, default=500)
    parser.add_argument("--processes", default="2", help="How many web processes.")
    parser.add_argument("--think", type=float, nargs=2, default=THINK_S, help="Seconds a step.")
    parser.add_argument("--keep", type=Path, help="Keeps a SQLite installation here, to use again.")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary, services() as environment:
        environment = environment | {"ROADQA_WEB_PROCESSES": options.processes}
        server = Server(options.keep or Path(temporary), **environment)
        facts = filled(server)
        try:
            is_met = measure(server.start(), facts, Path(temporary), options)
        finally:
            server.stop()
    sys.exit(not is_met)


if __name__ == "__main__":
    main()
