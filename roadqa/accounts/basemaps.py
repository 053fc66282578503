"""Basemap addresses. They are checked by their form alone: only browsers ever fetch them."""

import re
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError

OPENSTREETMAP = {
    "kind": "raster",
    "url": "https://tile.openstreetmap.org/{z}/{x}/{y}.png",
    "attribution": "© OpenStreetMap contributors",
}
# WMTS's names for the same three numbers, and Leaflet's choice of mirror.
XYZ_OF = {"tilematrix": "{z}", "tilecol": "{x}", "tilerow": "{y}", "s": "a"}
PLACEHOLDER = re.compile(r"\{(\w+)\}")
WEB_ADDRESS = re.compile(r"https?://(\[[0-9a-f:]+\]|[\w.-]+)(:\d+)?([/?][^\s<>]*)?", re.IGNORECASE)
# All that a content security policy can name: no IPv6 address, and no underscore.
ORIGIN = re.compile(r"https?://(\*\.(?=[^.]+\.))?[a-z0-9-]+(\.[a-z0-9-]+)*(:\d{1,5})?")
FILLED_BY_MAP = {"z", "x", "y", "ratio"}


def as_xyz(url: str) -> str:
    return PLACEHOLDER.sub(lambda found: XYZ_OF.get(found[1].lower(), found[0]), url)


def origin_of(address: str) -> str:
    """Empty if a policy cannot name it. A bare host is taken to speak HTTPS."""
    try:
        url = urlsplit(address.lower() if "://" in address else f"https://{address.lower()}")
        origin = f"{url.scheme}://{url.netloc.encode('idna').decode()}"
    except ValueError:
        return ""
    return origin if ORIGIN.fullmatch(origin) else ""


def origins(url: str, hosts: str) -> list[str]:
    return sorted({*map(origin_of, [url, *_listed(hosts)])} - {""})


def _listed(hosts: str) -> list[str]:
    return re.findall(r"[^\s,;]+", hosts)


def check(url: str, attribution: str, hosts: str, *, is_tiles: bool) -> None:
    faults = {
        "basemap_url": _tiles_fault(as_xyz(url)) if is_tiles else _style_fault(url),
        "basemap_attribution": _attribution_fault(attribution),
        "basemap_hosts": _hosts_fault(hosts),
    }
    if any(faults.values()):
        raise ValidationError({field: fault for field, fault in faults.items() if fault})


def _address_fault(url: str) -> str:
    if not WEB_ADDRESS.fullmatch(url):
        return "Give a full address that starts with https:// or http:// and has no user name."
    if not origin_of(url):
        return "Name the host with letters, digits and hyphens, or by its IPv4 address."
    return ""


def _hosts_fault(hosts: str) -> str:
    wrong = [host for host in _listed(hosts) if not origin_of(host)]
    return f"“{wrong[0]}” is not a host such as tiles.example.org." if wrong else ""


def _tiles_fault(url: str) -> str:
    names = set(PLACEHOLDER.findall(url))
    if unknown := sorted(names - FILLED_BY_MAP):
        return f"Replace {{{unknown[0]}}} with its value from the provider's documentation."
    if not _address_fault(url) and not names >= {"z", "x", "y"}:
        return "The address needs {z}, {x} and {y}, or {TileMatrix}, {TileCol} and {TileRow}."
    return _address_fault(url)


def _style_fault(url: str) -> str:
    if "{z}" in as_xyz(url):
        return "This is an address of tiles. Choose “XYZ or WMTS tiles” for it."
    return _address_fault(url)


def _attribution_fault(attribution: str) -> str:
    # Map libraries treat an attribution as HTML.
    return "Give the attribution as plain text, without < or >." if {*"<>"} & {*attribution} else ""
