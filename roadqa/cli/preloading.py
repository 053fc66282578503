"""What the site and the workers import, done once for all their processes and side by side."""

from importlib import import_module

import django

from roadqa.children import preload
from roadqa.jobs.handlers import warm_up


def preload_children(*, web: bool = False, workers: bool = False) -> None:
    """Call between `load_settings` and `setup_django`. Children get the settings as they are."""
    each = {"roadqa.web.process": _prepare_web} if web else {}
    if workers:
        each["roadqa.jobs.worker"] = _prepare_workers
    preload(_prepare_all, each)


def _prepare_all() -> None:
    django.setup()
    from roadqa.jobs.broker import import_transport

    import_transport()


def _prepare_web() -> None:
    from django.template.loader import get_template
    from django.urls import get_resolver

    import_module("uvicorn")
    import_module("roadqa.asgi")
    # Otherwise the first visitor would wait for every route and these pages to be compiled.
    get_resolver().reverse_dict  # noqa: B018
    for name in ("base.html", "projects/base.html", "map/page.html"):
        get_template(name)


def _prepare_workers() -> None:
    for module in ("celery.worker.consumer", "celery.worker.components", "roadqa.jobs.running"):
        import_module(module)
    warm_up()
    warm_up(is_live=True)
