import pytest

from roadqa.results import pipeline
from roadqa.specimens.photos.sets import add_drop
from roadqa.uploads.store import store_upload
from workers.contract import Basis, Outcome


@pytest.fixture
def uploaded(project, technician):
    return lambda files: [(store_upload(project, *file, technician)[0], file[0]) for file in files]


@pytest.fixture
def drop(project, technician, uploaded, run_jobs):
    def drop_photos(files, **options):
        made = add_drop(project, technician, uploaded(files), **options)
        run_jobs()
        return project.photo_drops.get(pk=made.pk)

    return drop_photos


@pytest.fixture
def readings(monkeypatch):
    """Stands in for the science where only the bookkeeping is tested: MPD by file name, or 1."""
    by_name, real_run = {}, pipeline._run

    def run(submission, given, progress, model):
        if not submission.method.startswith("photo"):
            return real_run(submission, given, progress, model)
        mpd_mm = by_name.get(submission.name, 1.0)
        values = {"mpd_mm": mpd_mm, "mtd_mm": 0.2 + 0.8 * mpd_mm, "f8": 5 + mpd_mm}
        if submission.method == "photoset":
            return Outcome(values, artefacts={"pair.npz": lambda: b"pair"}), given
        return Outcome(values, basis=Basis.INDICATIVE), given

    monkeypatch.setattr(pipeline, "_run", run)
    return by_name
