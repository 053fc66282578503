import stat
import subprocess
import sys

import httpx

SCIENCE = {"cv2", "matplotlib", "pyogrio", "python_calamine", "scipy.signal"}
SCIENCE |= {"librosa", "torch", "xgboost", "workers.formats.layout", "workers.formats.photos"}


def test_the_web_process_imports_no_science(installation):
    script = "import sys, roadqa.asgi; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], env=installation.environment)
    assert "roadqa.urls" in loaded.decode().split()
    assert SCIENCE & set(loaded.decode().split()) == set()


def test_a_new_installation_is_private_and_offers_its_setup_link(live):
    server = live.server
    for path in [server.data_dir / "secret.key", *server.data_dir.glob("*.sqlite3*")]:
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert stat.S_IMODE(server.data_dir.stat().st_mode) == 0o700
    assert httpx.get(server.setup_link).status_code == 200
    assert httpx.get(server.setup_link, headers={"Host": "a.example.org"}).status_code == 400
    assert "DEBUG" not in httpx.get(f"{server.url}/no/such/page").text


def test_built_assets_are_compressed_and_cached_for_good(live):
    static = f"{live.server.url}/static/"
    script = httpx.get(f"{static}dist/manifest.json").json()["src/main.ts"]["file"]
    headers = httpx.get(f"{static}dist/{script}", headers={"Accept-Encoding": "gzip"}).headers
    assert (headers["Content-Encoding"], "immutable" in headers["Cache-Control"]) == ("gzip", True)
    assert "immutable" not in httpx.get(f"{static}logo.svg").headers["Cache-Control"]


def test_an_oversized_body_is_refused_on_any_path_whether_or_not_it_says_its_length(live):
    megabyte = bytes(1024**2)
    for content in (megabyte * 33, iter([megabyte] * 33)):
        response = httpx.post(f"{live.server.url}/no/such/page", content=content, timeout=60)
        assert response.status_code == 413
        assert response.json()["error"]["code"] == "request_too_large"
