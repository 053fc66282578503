"""Content security policies: what a browser may load and run for a response."""

from collections.abc import Iterable
from typing import Any

HEADER = "Content-Security-Policy"
CONFINED = "object-src 'none'; base-uri 'none'; frame-ancestors 'none'"
# Plotly adds an empty <style>, and fills it through the CSSOM. This is the hash of no text.
EMPTY_STYLE = "'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='"
INERT = f"default-src 'none'; form-action 'none'; {CONFINED}"


def for_page(map_origins: Iterable[str] = ()) -> str:
    """A basemap's hosts may give pictures and data, and never a script or a style."""
    outside = "".join(f" {origin}" for origin in map_origins)
    return (
        f"default-src 'self'; script-src 'self'; style-src 'self' {EMPTY_STYLE}; "
        f"img-src 'self' data: blob:{outside}; connect-src 'self'{outside}; "
        f"frame-src 'none'; form-action 'self'; {CONFINED}"
    )


def for_file(content_type: str) -> str:
    """Whatever a file holds, it runs nothing. Browsers will not show a PDF in a sandbox."""
    return INERT if content_type == "application/pdf" else f"{INERT}; sandbox allow-downloads"


def add_to_static_file(headers: Any, path: str, url: str) -> None:
    """A worker obeys the policy that came with its script, not its page's."""
    headers[HEADER] = for_page()
    headers["X-Content-Type-Options"] = "nosniff"
