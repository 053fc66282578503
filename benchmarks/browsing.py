"""A person at a browser: the requests that each page makes, and makes again on live events.

It follows the front end's own requests and pacing, without the cost of drawing.
"""

import asyncio
import json
import math
import random
import re
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial

import httpx
from websockets.asyncio.client import connect

THINK_S = (3.0, 6.0)
# The map on a laptop, a larger one and a monitor, in windows of slightly different widths.
MAPS_PX, WIDTHS_APART_PX = [(1280, 420), (1440, 560), (1920, 700)], [0, 15]
TILE_PX, PX_A_BIN, CHANGE_MARGIN = 512, 3, 0.25
# As in frontend/src/lib/live.ts.
PROMPT_TOPICS = {"job", "job-state", "submission", "streams"}
# On the map, the next step is as likely to be a move or a click as another page.
PAGES = {"map": 30, "tests": 15, "test": 15, "lots": 10, "files": 10, "home": 5, "progress": 5}
PAGES |= {"friction": 4, "reports": 3, "drives": 3}


@dataclass
class Record:
    times_ms: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    # An event's id, and when each socket heard of it.
    heard_at: dict[int, list[float]] = field(default_factory=lambda: defaultdict(list))
    faults: list[str] = field(default_factory=list)


@dataclass
class Project:
    id: int
    # Measurements to zoom to and open.
    places: list[dict]


async def listen(url: str, session: str, record: Record, take: Callable[[dict], None]) -> None:
    cookie = {"Cookie": f"sessionid={session}"}
    began = time.perf_counter()
    async with connect(f"ws{url[4:]}", additional_headers=cookie, proxy=None) as socket:
        first = json.loads(await socket.recv())
        record.times_ms["opening a socket"].append(1000 * (time.perf_counter() - began))
        take(first)
        async for message in socket:
            batch = json.loads(message)
            for event in batch["events"]:
                record.heard_at[event["id"]].append(time.time())
            take(batch)
    raise ConnectionError("The server closed a socket")


class Person:
    def __init__(
        self, url: str, session: str, project: Project, record: Record, seed: int, think_s=THINK_S
    ):
        self.think_s = think_s
        self.url, self.session, self.project, self.record = url, session, project, record
        self.random = random.Random(seed)
        self.client = httpx.AsyncClient(
            base_url=url, cookies={"sessionid": session}, verify=False, timeout=60, trust_env=False
        )
        self.connections = asyncio.Semaphore(6)
        self.pages, self.api = f"/projects/{project.id}/", f"/api/v1/projects/{project.id}/"
        self.cached: set[str] = set()
        width_px, height_px = self.random.choice(MAPS_PX)
        self.map_px = (width_px - self.random.choice(WIDTHS_APART_PX), height_px)
        self.spread_s = 0.0
        self.unplaced: int | None = None

    async def browse(self) -> None:
        await asyncio.sleep(self.random.uniform(0, self.think_s[1]))
        while True:
            [name] = self.random.choices(list(PAGES), list(PAGES.values()))
            self.tasks: list[asyncio.Task] = []
            self.followers: list[tuple[set[str], asyncio.Event]] = []
            async with asyncio.TaskGroup() as self.group:
                await getattr(self, f"open_{name}")()
                await self.think()
                for task in self.tasks:
                    task.cancel()

    async def think(self) -> None:
        await asyncio.sleep(self.random.uniform(*self.think_s))

    async def get(self, kind: str, path: str, accept: str = "*/*", **query) -> httpx.Response:
        """The time includes the wait for one of a browser's six connections."""
        began = time.perf_counter()
        async with self.connections:
            response = await self.client.get(path, params=query, headers={"Accept": accept})
        self.record.times_ms[kind].append(1000 * (time.perf_counter() - began))
        if not response.is_success:
            self.record.faults.append(f"{path}: {response.status_code}")
        return response

    async def page(self, name: str, path: str) -> str:
        """Opens the page and its socket."""
        address = self.pages + path
        self.html = (await self.get(f"page: {name}", address, "text/html")).text
        last = re.search(r'data-last-event="(\d+)"', self.html)[1]
        url = f"{self.url}/ws/projects/{self.project.id}/?after={last}"
        self.tasks.append(self.group.create_task(listen(url, self.session, self.record, self.take)))
        return address

    def take(self, batch: dict) -> None:
        topics = {topic for event in batch["events"] for topic in self.topics_of(event)}
        self.spread_s = batch.get("spread_ms", 0) / 1000
        spread_s = self.random.uniform(0, self.spread_s)
        for wanted, signal in self.followers:
            if due := wanted & topics:
                delay_s = 0 if due & PROMPT_TOPICS else spread_s
                asyncio.get_running_loop().call_later(delay_s, signal.set)

    def topics_of(self, event: dict) -> list[str]:
        """With two of this model's own, for pages that look at what an event says."""
        topic, data = event["topic"], event["data"]
        if topic == "job" and not (data["state"] == "running" and data["progress"]):
            return [topic, "job-state"]
        if topic == "results":
            known, self.unplaced = self.unplaced, data.get("unplaced")
            return [topic] if known is not None and known == self.unplaced else [topic, "unplaced"]
        return [topic]

    def on(
        self, topics: str, rest_s: float, work: Callable[[], Awaitable], at_once=False, paced=False
    ) -> None:
        """Events that come while it works or rests become one further run."""
        signal = asyncio.Event()
        if at_once:
            signal.set()

        async def follow() -> None:
            while await signal.wait():
                signal.clear()
                # A request that is under way is timed to its end, even once the page is left.
                await asyncio.shield(work())
                await asyncio.sleep(max(rest_s, paced * self.spread_s))

        self.followers.append((set(topics.split()), signal))
        self.tasks.append(self.group.create_task(follow()))

    async def live_page(self, name: str, path: str, topics: str, rest_s: float, **more) -> None:
        address = await self.page(name, path)
        self.on(topics, rest_s, lambda: self.get(f"refresh: {name}", address), **more)

    async def open_home(self) -> None:
        await self.get("page: home", "/", "text/html")

    async def open_tests(self) -> None:
        await self.live_page("tests", "tests/", "results sites", 0.3)

    async def open_test(self) -> None:
        test = self.random.choice(self.project.places)["test"]
        await self.page("test", f"tests/{test}/")
        self.follow_test(self.html)

    def follow_test(self, html: str, at_once=False) -> asyncio.Task:
        address, seen = re.search(r'hx-get="([^"?]+)\?seen=([^"]*)"', html).groups()
        check = partial(self.get, "refresh: test", address, seen=seen)
        self.on("results sites", 0.1, check, at_once)
        return self.tasks[-1]

    async def open_files(self) -> None:
        await self.live_page("files", "files/", "job-state results sites", 0.75, paced=True)

    async def open_drives(self) -> None:
        await self.live_page("drives", "drives/", "job-state results sites", 0.75, paced=True)

    async def open_friction(self) -> None:
        await self.live_page("friction", "friction/", "results", 0)

    async def open_reports(self) -> None:
        await self.live_page("reports", "reports/", "reports job-state", 1)

    async def open_lots(self) -> None:
        await self.live_page("lots", "lots/", "lots results", 1.25, paced=True)
        if await self.roads():
            outlines = partial(self.get, "lot outlines", f"{self.api}lots/outlines/")
            self.on("results sites", 0.15, outlines, at_once=True)

    async def open_progress(self) -> None:
        await self.live_page("progress", "progress/", "progress sites", 0.25, paced=True)
        if await self.roads():
            await self.get("progress", f"{self.api}progress/history/")

    async def roads(self, **query) -> bool:
        """False for a page that has no map."""
        if version := re.search(r'name="roads-version" content="([^"]+)"', self.html):
            await self.kept("roads", "map/roads/", v=version[1], **query)
        return bool(version)

    async def open_map(self) -> None:
        await self.page("map", "")
        self.place = self.panel = None
        self.unplaced = int(re.search(r'map-unplaced.*data-count="(\d+)"', self.html)[1])
        await asyncio.gather(self.roads(rough=True), self.refresh_map())
        self.on("results", 0.15, self.refresh_map)
        self.on("lots sites", 0.15, partial(self.get, "limits", f"{self.api}limits/lines/"))
        self.on("unplaced", 0.2, partial(self.get, "unplaced", f"{self.pages}map/unplaced/"))
        while self.random.random() < 0.5:
            await self.think()
            await self.random.choice([self.zoom_in, self.open_panel])()

    async def zoom_in(self) -> None:
        self.place, self.zoom = self.random.choice(self.project.places), self.random.randint(13, 17)
        await self.draw_map()

    async def open_panel(self) -> None:
        test = self.random.choice(self.project.places)["test"]
        panel = await self.get("panel", f"{self.pages}tests/{test}/panel/")
        if self.panel:
            self.panel.cancel()
        self.panel = self.follow_test(panel.text, at_once=True)

    async def refresh_map(self) -> None:
        self.layers = (await self.get("layers", f"{self.api}layers/")).json()
        await self.draw_map()

    async def draw_map(self) -> None:
        site = max(self.layers["sites"], key=lambda each: each["count"])
        x, y, zoom = fitted(self.layers["bounds"], self.map_px)
        strip = {"from_m": 0, "to_m": site["to_m"], "bins": self.map_px[0] // PX_A_BIN}
        if self.place:
            (x, y), zoom = mercator(self.place["lon"], self.place["lat"]), self.zoom
            at_m, view_m = self.place["from_m"], self.map_px[0] * 26e6 / (TILE_PX * 2**zoom)
            from_m, to_m = max(0, at_m - view_m), min(site["to_m"], at_m + view_m)
            bins = strip["bins"] * (to_m - from_m) / min(view_m, site["to_m"])
            strip = {"from_m": from_m, "to_m": to_m, "bins": bins}
        strip["bins"] = 2 ** math.ceil(math.log2(strip["bins"]))
        every = [each["key"] for each in self.layers["quantities"]]
        on_strip = partial(is_on_strip, site["id"], strip["from_m"], strip["to_m"])
        await asyncio.gather(
            self.versioned("strip chart", "strip/", every, on_strip, site=site["id"], **strip),
            *(
                self.versioned(
                    "tile",
                    "tiles/{}/{}/{}.mvt".format(*tile),
                    ["mpd_mm"],
                    partial(is_in_tile, *tile),
                )
                for tile in tiles_around(x, y, zoom, self.map_px)
            ),
        )

    async def versioned(
        self, kind: str, path: str, keys: list[str], touches: Callable[[dict], bool], **query
    ) -> None:
        """The browser keeps these until `v` changes, as in frontend/src/map-page/versions.ts."""
        versions = {it["version"] for it in self.layers["quantities"] if it["key"] in keys}
        named = [it for it in self.layers["changes"] if set(keys) & set(it["quantities"])]
        marks = [change["mark"] for change in named if touches(change)]
        query |= {"quantity": ",".join(keys), "v": ".".join([*sorted(versions), *marks[-1:]])}
        await self.kept(kind, path, **query)

    async def kept(self, kind: str, path: str, **query) -> None:
        if (address := f"{path} {query}") not in self.cached:
            self.cached.add(address)
            await self.get(kind, self.api + path, **query)


def is_on_strip(site: int, from_m: float, to_m: float, change: dict) -> bool:
    if change["site"] is None:
        return True
    return change["site"] == site and change["to_m"] >= from_m and change["from_m"] <= to_m


def is_in_tile(z: int, x: int, y: int, change: dict) -> bool:
    if not (box := change["box"]):
        return False
    (left, bottom), (right, top) = mercator(*box[:2]), mercator(*box[2:])
    return all(
        low * 2**z <= at + 1 + CHANGE_MARGIN and high * 2**z >= at - CHANGE_MARGIN
        for low, high, at in ((left, right, x), (top, bottom, y))
    )


def mercator(lon: float, lat: float) -> tuple[float, float]:
    return lon / 360 + 0.5, 0.5 - math.asinh(math.tan(math.radians(lat))) / math.tau


def fitted(bounds: list[float], map_px: tuple[int, int]) -> tuple[float, float, float]:
    (left, bottom), (right, top) = mercator(*bounds[:2]), mercator(*bounds[2:])
    world_px = min((map_px[0] - 100) / (right - left), (map_px[1] - 100) / (bottom - top))
    return (left + right) / 2, (top + bottom) / 2, math.log2(world_px / TILE_PX)


def tiles_around(x: float, y: float, zoom: float, map_px: tuple[int, int]) -> list[tuple]:
    z = int(zoom)
    reach = [px / 2 / (TILE_PX * 2**zoom) for px in map_px]
    columns, rows = (
        range(int((middle - half) * 2**z), int((middle + half) * 2**z) + 1)
        for middle, half in zip((x, y), reach, strict=True)
    )
    return [(z, column, row) for column in columns for row in rows]
