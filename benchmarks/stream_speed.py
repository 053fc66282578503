"""From the last sample needed for a step or a segment to another browser showing it.

    python -m benchmarks.stream_speed [SECONDS OF STREAMING] [MINUTES REPLAYED]

A real `roadqa serve` on SQLite, Chromium and the senders, all on this machine. Ten simulated robots
at 100 Hz and two simulated drives at 48 kHz send in real time, half over HTTP and half over
sockets. Then an hour of a robot and of a drive is sent as fast as the server takes it.

A step's last sample is the first with which the detector, given the log up to there, is sure of
it. A segment's is the first fix after its end. The wait for a batch to fill counts as delay.
"""

import json
import math
import sys
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import sync_playwright
from websockets.sync.client import connect

from tests.fixtures.browser import LOOPBACK_ONLY, chromium_path
from tests.fixtures.live import LiveProject
from tests.fixtures.roads import north_of_start
from tests.fixtures.server import Server, wait_until
from tests.fixtures.streams import fixes_of, log_stream, sound_stream
from workers.acoustics.simulation import SURFACES, Drive, steady_speed, wav_of
from workers.layers.motion import Motion, RigGeometry
from workers.layers.simulation.logger import csv_text
from workers.layers.simulation.road import Edge, Road
from workers.layers.simulation.robot import Robot
from workers.layers.simulation.run import Run, simulate
from workers.layers.steps.detector import find_steps

TARGET_S = 1.0
ROBOTS, DRIVES, BATCH_S, RATE_HZ, SPEED_M_S = 10, 2, 0.4, 100, 0.8
RIG = {"wheelbase_m": 0.4, "tof_ahead_m": 0.15}
LOOP_S, REPLAYED_BATCH_S = 60, 10
# Notes when each card first shows each count, once the browser has drawn it.
WATCH = """() => {
  window.shown = {};
  new MutationObserver((changes) => changes.forEach(({ target }) => {
    const [times, count] = [(shown[target.dataset.stream] ??= []), +target.dataset.found];
    requestAnimationFrame(() => { while (times.length < count) times.push(Date.now() / 1000); });
  })).observe(document.body, { subtree: true, attributeFilter: ["data-found"] });
}"""


@dataclass
class Device:
    live: LiveProject
    opening: dict
    batches: Iterable[dict]

    def __post_init__(self) -> None:
        name = self.opening["key"]
        self.token = self.live.api.post("devices/", json={"name": name}).json()["token"]
        self.api, self.streams = (
            self.live.server.api(self.token),
            f"projects/{self.live.id}/streams/",
        )
        self.id = self.api.post(self.streams, json=self.opening).raise_for_status().json()["id"]

    def send_in_real_time(self, start: float) -> None:
        if self.id % 2:
            for batch in self._paced(start):
                self.post(batch)
            return
        url = f"ws://127.0.0.1:{self.live.server.port}/ws/{self.streams}{self.id}/"
        headers = {"Authorization": f"Bearer {self.token}"}
        with connect(url, additional_headers=headers, compression=None, proxy=None) as socket:
            for batch in self._paced(start):
                socket.send(json.dumps(batch))
                assert "stored" in json.loads(socket.recv())

    def post(self, batch: dict) -> None:
        address = f"{self.streams}{self.id}/batches/"
        while (answer := self.api.post(address, json=batch)).status_code == 429:
            time.sleep(int(answer.headers["Retry-After"]))
        answer.raise_for_status()

    def provisional(self) -> dict:
        streams = self.live.api.get("streams/").json()["streams"]
        return next(it["provisional"] for it in streams if it["id"] == self.id)

    def wait_for(self, seconds: float) -> None:
        wait_until(
            lambda: time.sleep(0.2) or self.provisional().get("duration_s", 0) > seconds - 1, 300
        )

    def _paced(self, start: float) -> Iterator[dict]:
        for batch in self.batches:
            time.sleep(max(start + BATCH_S * (batch["number"] + 1) - time.time(), 0))
            yield batch


def robot_run(seed: int, seconds: float) -> Run:
    places_m = np.arange(5 + 0.37 * seed, seconds * SPEED_M_S - 4, 7)
    edges = [Edge(at_m, 80 * (-1) ** index, 0.25) for index, at_m in enumerate(places_m)]
    road = Road(seconds * SPEED_M_S, edges)
    return simulate(road, Robot(rate_hz=RATE_HZ), speed_m_s=SPEED_M_S, seed=seed)


def log_of(run: Run, seed: int, batch_s: float) -> tuple[dict, list[dict]]:
    line = [north_of_start(at_m + 60 * seed, 1.7) for at_m in (100, 200)]
    layout, batches = log_stream(csv_text(run, line, speed=True), round(batch_s * RATE_HZ))
    return {"key": f"Robot-{seed}", "settings": RIG, **layout}, batches


def sound_of(seed: int, seconds: float, rate_hz: int, batch_s: float) -> tuple[dict, list[dict]]:
    stretches = [(seconds * 50 / 3.6, SURFACES["Dense asphalt"])]
    drive = Drive(stretches, steady_speed(50), rate_hz=rate_hz, seed=seed)
    layout, batches = sound_stream(wav_of(drive), fixes_of(drive), batch_s)
    return {"key": f"Van-{seed}", **layout}, batches


def confirmed_s(motion: Motion, near_s: float) -> float:
    first = round(max(near_s - 20, 0) * RATE_HZ)
    for last in range(round(near_s * RATE_HZ), len(motion), 5):
        steps = find_steps(motion.block(first, last), RigGeometry(**RIG))
        if any(abs(it.time_s - near_s) < 1 and not it.doubtful for it in steps):
            return (last - 5) / RATE_HZ
    raise AssertionError("the detector misses a simulated step")


def delays(live: LiveProject, seconds: float) -> None:
    runs = [robot_run(seed, seconds) for seed in range(ROBOTS)]
    needed = [[confirmed_s(run.motion, step.time_s) for step in run.steps] for run in runs]
    devices = [Device(live, *log_of(run, seed, BATCH_S)) for seed, run in enumerate(runs)]
    devices += [Device(live, *sound_of(seed, seconds, 48_000, BATCH_S)) for seed in range(DRIVES)]
    with sync_playwright() as playwright, ThreadPoolExecutor(len(devices)) as pool:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=[LOOPBACK_ONLY])
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        live.sign_in(page.context)
        page.goto(live.url("live/"), wait_until="networkidle")
        page.evaluate(WATCH)
        starts = time.time() + np.linspace(1, 1 + BATCH_S, len(devices), endpoint=False)
        list(pool.map(Device.send_in_real_time, devices, starts))
        for device in devices:
            device.wait_for(seconds - 1)
        page.wait_for_timeout(2000)
        shown = page.evaluate("shown")
        browser.close()
    for device in devices[ROBOTS:]:
        needed.append([math.ceil(it["end_s"]) for it in device.provisional()["segments"]])
    late = []
    for device, start, own in zip(devices, starts, needed, strict=True):
        times = shown[str(device.id)]
        assert len(times) == len(own), f"{device.opening['key']}: {len(times)} of {len(own)} shown"
        late.append(np.array(times) - start - own)
        live.api.post(f"streams/{device.id}/close/").raise_for_status()
    for label, part in (("Steps", late[:ROBOTS]), ("Segments", late[ROBOTS:]), ("All", late)):
        median, p95 = np.percentile(found := np.concatenate(part), [50, 95])
        print(
            f"{label}: {len(found)} shown, median {median:.2f} s, p95 {p95:.2f} s, which is "
            f"{p95 / TARGET_S:.2f} of the target"
        )


def looped(batches: list[dict], minutes: int) -> Iterator[dict]:
    """The same minute again and again, on a clock that runs on."""
    count = LOOP_S // REPLAYED_BATCH_S
    for number in range(minutes * count):
        batch, ahead_s = batches[number % count] | {"number": number}, number // count * LOOP_S
        timed = "rows" if "rows" in batch else "fixes"
        batch[timed] = [[round(first + ahead_s, 4), *rest] for first, *rest in batch[timed]]
        yield batch | ({"frame": number * batches[1]["frame"]} if "frame" in batch else {})


def memory(live: LiveProject, minutes: int) -> None:
    kinds = (
        log_of(robot_run(20, LOOP_S + 1), 0, REPLAYED_BATCH_S),
        sound_of(20, LOOP_S + 1, 16_000, REPLAYED_BATCH_S),
    )
    devices = [
        Device(live, it | {"key": f"Hour-{n}"}, looped(batches, minutes))
        for n, (it, batches) in enumerate(kinds)
    ]
    processes = {name: live.server.child(name) for name in ("roadqa.web.process", "live")}
    used_mb: dict[str, list[float]] = {name: [] for name in processes}
    for sent, batches in enumerate(zip(*(it.batches for it in devices), strict=True), 1):
        for device, batch in zip(devices, batches, strict=True):
            device.post(batch)
        if (seconds := sent * REPLAYED_BATCH_S) % (10 * minutes) == 0:
            for device in devices:
                device.wait_for(seconds)
            for name, process in processes.items():
                used_mb[name].append(process.memory_info().rss / 1e6)
    for name, series in used_mb.items():
        print(
            f"Memory of {name} after each sixth of {minutes} minutes: "
            f"{', '.join(f'{mb:.0f}' for mb in series)} MB. Last to first: "
            f"{series[-1] / series[0]:.2f}"
        )


def main(folder: Path, seconds: int = 48, minutes: int = 60) -> None:
    with Server(folder) as server:
        live = LiveProject(server)
        live.django("from tests.fixtures.roads import straight_site", "straight_site(project)")
        wait_until(lambda: is_ready(live))
        delays(live, seconds)
        memory(live, minutes)


def is_ready(live: LiveProject) -> bool:
    ready = "result = Worker.objects.alive().filter(queue='live').exists()"
    return live.django("from roadqa.jobs.models import Worker", ready)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(temporary), *map(int, sys.argv[1:]))
