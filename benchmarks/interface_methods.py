"""Each method through the command line, the API and the browser."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from playwright.sync_api import Page

from benchmarks import scaling_inputs
from benchmarks.costs import apart
from benchmarks.interface_bench import SITE, SITE_M, Bench
from benchmarks.scaling_inputs import Case

SIZES, RIG = (1, 3), "Benchmark rig"
# How long the network must be quiet before Playwright calls it idle.
QUIET_S = 0.5
ENDED = """() => {
    const card = document.querySelector('#tray article[data-state]');
    return card && !/queued|running/.test(card.dataset.state) && !card.dataset.analysing?.trim();
}"""


def survey_table(folder: Path, times: int, seed: int) -> None:
    """One vehicle's pass over the whole site, whose rows are one test."""
    ends_m = np.linspace(0, SITE_M, 62_500 * times + 1)
    table = {"Road": SITE, "Lane": "R1", "From (m)": ends_m[:-1], "To (m)": ends_m[1:]}
    table["MPD (mm)"] = np.random.default_rng(seed).normal(1.1, 0.1, len(ends_m) - 1)
    pl.DataFrame(table).write_csv(folder / "pass.csv", float_precision=3)


def paving(folder: Path, times: int, seed: int) -> None:
    rows = np.arange(900 * times)
    table = {
        "Date": "2025-03-03",
        "Site": SITE,
        "Layer": "Sub-base",
        "Lane": "L1" if times > 1 else "R1",
    }
    table |= {"From (m)": 25 * rows, "To (m)": 25 * rows + 25}
    table["Tonnes"] = np.random.default_rng(seed).normal(38, 1, len(rows))
    pl.DataFrame(table).write_csv(folder / "days.csv", float_precision=2)


CASES = {
    "readings: survey of 62,500 rows": Case("readings", survey_table),
    **scaling_inputs.CASES,
    "paving: 900 rows": Case("paving", paving),
}
LEFT_OUT = ("scan: 300,000 scattered points", "readings: XLSX of 3,000 spots")
# The app has these as parts of its lots and rounds, and takes no file for them.
COMMAND_ONLY = ("lot", "precision", "proficiency", "homogeneity")


def time_methods(bench: Bench, page: Page | None, options) -> None:
    print(f"{'':36}{'':7}{'Its own':>7} | {'analyse':^12} | {'send --wait':^12} | ", end="")
    print(f"{'browser':^12} | {'evidence':^12}")
    print(f"{'Input':33} × {'MB':>6} {'s':>7}" + f" | {'s':>6} {'CPU':>5}" * 4)
    for title, case in CASES.items():
        if title not in LEFT_OUT and any(word in title for word in options.only or [""]):
            for times in options.sizes:
                with TemporaryDirectory() as folder:
                    apart(case.write, Path(folder), times, options.seed + times)
                    files = sorted(Path(folder).iterdir())
                    size_mb = sum(path.stat().st_size for path in files) / 1e6
                    cells = " | ".join(_cells(bench, page, case, files))
                print(f"{title[:32]:32} {times:2} {size_mb:6.1f} {cells}", flush=True)


def _cells(bench: Bench, page: Page | None, case: Case, files: list[Path]) -> list[str]:
    given = [f"--set={name}={value}" for name, value in case.settings.items()]
    with bench.timing([]) as alone:
        answer = _run(bench, "analyse", case.method, *files, *given)
    cells = [f"{answer['seconds']:7.2f}", str(alone)]
    if case.method in COMMAND_ONLY:
        return cells
    server = ["--url", bench.server.url, f"--token={bench.token}", "--project", bench.project_id]
    with bench.timing() as sent:
        answer = _run(bench, "send", *files, *server, *given, "--method", case.method, "--wait")
    if case.settings and RIG not in bench.api.get("rigs/").text:
        # Otherwise the browser would stop to ask for them.
        bench.post(f"submissions/{answer['results'][0]['submission']['id']}/rig/", name=RIG)
    return [*cells, str(sent), *(_in_browser(bench, page, files) if page else [])]


def _run(bench: Bench, *arguments: object) -> dict:
    ended = bench.server.command(*arguments, "--json")
    assert ended.returncode == 0, ended.stdout[:2000] + ended.stderr
    return json.loads(ended.stdout)


def _in_browser(bench: Bench, page: Page, files: list[Path]) -> list[str]:
    project = f"{bench.server.url}/projects/{bench.browser_project_id}"
    page.goto(f"{project}/files/", wait_until="networkidle")
    with bench.timing() as chosen:
        page.locator("#add-files").set_input_files(files)
        page.wait_for_function(ENDED, polling=20)
        if (check := page.locator("#tray .primary", has_text="Check the columns")).count():
            check.click()
            page.get_by_role("button", name="Confirm columns").click()
            check.wait_for(state="detached")
            page.wait_for_function(ENDED, polling=20)
    page.locator(".tray-close").click()
    submissions = f"{project}/submissions/".replace("/projects/", "/api/v1/projects/")
    newest = bench.api.get(submissions).json()["results"][0]["id"]
    submission = bench.api.get(f"{submissions}{newest}/").json()
    if submission["state"] != "succeeded":
        return [str(chosen), f"until it asks: {submission['problem']['code']}"]
    tests = submission["tests"]
    with bench.timing() as opened:
        address = f"tests/{tests[0]}" if tests else f"files/{newest}"
        page.goto(f"{project}/{address}/", wait_until="networkidle")
    opened.wall_s -= QUIET_S
    return [str(chosen), str(opened)]
