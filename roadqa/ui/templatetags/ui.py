"""Tags that every template has without loading them."""

import json
from datetime import date
from functools import cache, lru_cache
from typing import Any

from django import template
from django.conf import settings
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.utils.formats import date_format
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

register = template.Library()


@cache
def _manifest() -> dict[str, Any]:
    return json.loads((settings.ASSETS_DIR / "static" / "dist" / "manifest.json").read_text())


def _entry() -> dict[str, Any]:
    return _manifest()["src/main.ts"]


def _with_imports(source: str, found: dict[str, Any]) -> dict[str, Any]:
    if source not in found:
        found[source] = _manifest()[source]
        for imported in found[source].get("imports", ()):
            _with_imports(imported, found)
    return found


@register.simple_tag
@cache
def preload(*sources: str) -> SafeString:
    """Fetches at once the modules that a page would otherwise discover one after another."""
    chunks: dict[str, Any] = {}
    for source in sources:
        _with_imports(f"src/{source}", chunks)
    scripts = [(static(f"dist/{chunk['file']}"),) for chunk in chunks.values()]
    return format_html_join("", '<link rel="modulepreload" href="{}">', scripts)


@register.simple_tag
@cache
def bundles() -> SafeString:
    """The built script and styles, whose names carry their hashes."""
    sheets = [(static(f"dist/{name}"),) for name in _entry()["css"]]
    return format_html_join("", '<link rel="stylesheet" href="{}">', sheets) + format_html(
        '<script type="module" src="{}"></script>', static(f"dist/{_entry()['file']}")
    )


@register.simple_tag
@cache
def icon(name: str) -> SafeString:
    """A symbol from static/icons.svg. It is decoration: the words beside it carry the meaning."""
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name
    )


@register.filter
def as_json(value: Any) -> str:
    """For data- attributes, where the template's own escaping keeps it text."""
    return json.dumps(value)


@register.filter
def iso_day(text: str) -> str:
    """A date that was stored as text, written like every other."""
    return date_format(date.fromisoformat(text), "j M Y") if text else ""


@register.simple_tag(takes_context=True)
def project_tab(
    context: template.Context, section: str, symbol: str, label: str, *also: str
) -> SafeString:
    """A tab is current on every page under its section of the project's address, or `also`'s."""
    request = context["request"]
    root = f"/projects/{request.access.project.pk}/"
    path = request.path.removeprefix(root)
    is_current = path.startswith((section, *also)) if section else not path
    return _tab(root + section, is_current, symbol, label)


@lru_cache(maxsize=4096)
def _tab(href: str, is_current: bool, symbol: str, label: str) -> SafeString:
    context = {"href": href, "is_current": is_current, "symbol": symbol, "label": label}
    return render_to_string("components/project_tab.html", context)
