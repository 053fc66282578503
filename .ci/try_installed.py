"""Starts the installed `roadqa serve`, and loads its set-up page with all that the page links."""

import re
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import httpx


def check(link: str) -> None:
    with httpx.Client(base_url=link.partition("/setup/")[0], timeout=60) as client:
        assets = re.findall(r'"(/static/[^"]+)"', client.get(link).raise_for_status().text)
        assert any(asset.endswith(".js") for asset in assets), assets
        for path in ["/healthz", *assets]:
            client.get(path).raise_for_status()


with tempfile.TemporaryDirectory() as data:
    command = [Path(sys.executable).with_name("roadqa"), "serve", "--data", data, "--port", "0"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    give_up = threading.Timer(180, server.kill)
    give_up.start()
    output = ""
    try:
        while "is ready" not in output and (line := server.stdout.readline()):
            output += line
        # A worker that lacks a dependency says so, and starts all the same.
        assert "is ready" in output, output
        assert "Traceback" not in output, output
        check(re.findall(r"http\S+/setup/\S+", output)[0])
    finally:
        give_up.cancel()
        server.terminate()
        server.wait()
