"""The page, its service worker and its manifest. A phone caches them, so they name nobody."""

import hashlib
import json
from typing import Any

from django.conf import settings
from django.http import HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.urls import reverse
from django.views.decorators.cache import never_cache

from roadqa.projects.access import ProjectRequest, technicians_page
from roadqa.projects.models import Project

PAGE_ENTRY, WORKER_ENTRY = "src/field/main.ts", "src/field/worker.ts"
PICTURES = ("logo.svg", "icons.svg", "field-192.png")
BUILT_DIR = settings.ASSETS_DIR / "static" / "dist"


@technicians_page
@never_cache
def page(request: ProjectRequest, project: Project) -> HttpResponse:
    return HttpResponse(_shell(project, _built()))


@technicians_page
@never_cache
def worker(request: ProjectRequest, project: Project) -> HttpResponse:
    """Its text changes with every file that it caches, which is how a phone learns of upgrades."""
    built = _built()
    digest = hashlib.sha256(_shell(project, built).encode())
    for name in PICTURES:
        digest.update((BUILT_DIR.parent / name).read_bytes())
    files = [*sorted(_files(built, PAGE_ENTRY)), *map(static, PICTURES)]
    shell = json.dumps({"version": digest.hexdigest()[:16], "files": files})
    script = (BUILT_DIR / built[WORKER_ENTRY]["file"]).read_text()
    return HttpResponse(f"self.SHELL = {shell};\n{script}", "text/javascript")


@technicians_page
def manifest(request: ProjectRequest, project: Project) -> HttpResponse:
    address = reverse("field", args=[project.pk])
    icons = [
        {"src": static(f"field-{px}.png"), "sizes": f"{px}x{px}", "purpose": "any maskable"}
        for px in (192, 512)
    ]
    described = {
        "id": address,
        "name": f"RoadQA: {project.name}",
        "short_name": "RoadQA field",
        "start_url": address,
        # Signing in must happen inside the installed app, which has its own cookies on an iPhone.
        "scope": "/",
        "display": "standalone",
        "background_color": "#ffffff",
        "theme_color": "#1d252e",
        "icons": icons,
    }
    return JsonResponse(described, content_type="application/manifest+json")


def _shell(project: Project, built: dict[str, Any]) -> str:
    """Rendered without the request, so that nothing of the person can get into it."""
    entry = built[PAGE_ENTRY]
    files = {"script": f"dist/{entry['file']}", "styles": f"dist/{entry['css'][0]}"}
    return render_to_string("field/page.html", files | {"project_id": project.pk})


def _built() -> dict[str, Any]:
    return json.loads((BUILT_DIR / "manifest.json").read_text())


def _files(built: dict[str, Any], name: str) -> set[str]:
    chunk = built[name]
    files = chunk["file"], *chunk.get("css", ()), *chunk.get("assets", ())
    own = {static(f"dist/{file}") for file in files}
    return own.union(*(_files(built, imported) for imported in chunk.get("imports", ())))
