"""What a person waits for: each method through each interface, then every page and long action.

    python -m benchmarks.interfaces [methods] [browser] [routes] [actions] [--only WORD]...

Without a part, all are run. `browser` is `methods` with the browser's two columns. The inputs are
simulated, from a new seed each time. `--keep DIR` keeps the installation, for a later part.
"""

import argparse
import random
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page

from benchmarks.interface_bench import Bench
from benchmarks.interface_methods import SIZES, time_methods
from benchmarks.interface_routes import time_actions, time_routes
from tests.fixtures.browser import launched_chromium
from tests.fixtures.server import Server

PARTS = ("methods", "browser", "routes", "actions")


def chosen_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--only", action="append", help="inputs whose title has this word")
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES, help="times the usual")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    if not set(options.parts) <= set(PARTS):
        parser.error(f"the parts are: {', '.join(PARTS)}")
    return options


def signed_in_page(bench: Bench, stack: ExitStack) -> Page:
    browser = stack.enter_context(launched_chromium())
    context = browser.new_context(viewport={"width": 1440, "height": 900}, bypass_csp=True)
    context.add_cookies([{"name": "sessionid", "value": bench.session, "url": bench.server.url}])
    context.set_default_timeout(300_000)
    return context.new_page()


def main() -> None:
    options = chosen_options()
    parts = set(options.parts or PARTS)
    with ExitStack() as stack:
        folder = options.keep or Path(stack.enter_context(TemporaryDirectory()))
        folder.mkdir(exist_ok=True)
        server = Server(folder)
        stack.callback(server.stop)
        with redirect_stdout(None):
            bench = Bench(server.__enter__())
        print(f"Seed {options.seed}. CPU is the server's and the command's, not the browser's.")
        if parts & {"methods", "browser"}:
            page = signed_in_page(bench, stack) if "browser" in parts else None
            time_methods(bench, page, options)
            if page:
                page.close()
        if "routes" in parts:
            time_routes(bench)
        if "actions" in parts:
            time_actions(bench)


if __name__ == "__main__":
    main()
