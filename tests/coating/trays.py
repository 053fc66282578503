"""Rendered trays, sent through the real pipeline."""

from functools import cache

from roadqa.coating import recording, reviewing
from roadqa.coating.models import Tray
from roadqa.coating.review import Review
from roadqa.uploads.store import store_upload
from tests.fixtures.jobs import run_waiting_jobs
from workers.coating.simulation.render import render
from workers.coating.simulation.scene import Scene


@cache
def rendered(seed=0, lights=1, bare=0.3, aggregate="limestone"):
    """Six stones."""
    shares = (bare, 0.1 * (1 - bare), 0.3 * (1 - bare), 0.6 * (1 - bare))
    size = {"stones": 6, "stone_px": 80, "width_px": 440, "height_px": 330}
    return render(Scene(seed, aggregate, lights=lights, shares=shares, **size))


def photos(seed=0, **options):
    jpegs = rendered(seed, **options).jpegs()
    return [(f"tray{seed}_light{number}.jpg", jpeg) for number, jpeg in enumerate(jpegs, 1)]


def stored(project, user, files):
    return [(store_upload(project, name, content, user)[0], name) for name, content in files]


def fresh(tray):
    return Tray.objects.get(pk=tray.pk)


def photographed(project, user, seed=0, record=None, held_for=0, **options):
    tray = recording.record_tray(project, user, record or {}, held_for)
    recording.add_photos(tray, user, stored(project, user, photos(seed, **options)))
    run_waiting_jobs()
    return fresh(tray)


def confirmed(tray, user):
    reviewing.confirm(fresh(tray), user, Review(fresh(tray)).stamp)
    return fresh(tray)


def by_eye(project, user, coverage_pct, **record):
    tray = recording.record_tray(project, user, record, 0)
    recording.add_estimate(tray, user, "Operator A", coverage_pct)
    return fresh(tray)


def address(tray, rest=""):
    return f"/api/v1/projects/{tray.project_id}/coating/trays/{tray.pk}/{rest}"
