"""The job that retrains on one tray's strokes. Only workers import this."""

from roadqa.coating import maps
from roadqa.coating.models import Reading, Tray
from roadqa.coating.publishing import announce_tray
from roadqa.coating.review import Review
from roadqa.jobs.context import JobContext
from roadqa.training.versions import load_version, version_with_hash
from roadqa.uploads.models import original_file
from workers.coating.learning.spec import BARE_ROLE, LEARNER, MASK_ROLE
from workers.coating.spec import CoatingSettings
from workers.coating.tray import read_bare_reference, read_tray
from workers.contract import InputFile, stage


def retrain(context: JobContext) -> None:
    # Every worker imports this module as it starts, and few of them ever need XGBoost.
    from workers.coating.learning.preview import preview

    tray = Tray.objects.select_related("project").get(pk=context.job.payload["tray"])
    review = Review(tray)
    reading, organisation = review.automatic, tray.project.organisation
    files, settings = _inputs(tray, reading)
    model = load_version(
        LEARNER, version_with_hash(organisation, LEARNER.method, reading.model_hash)
    )
    photographed = read_tray(files, settings, stage(context.progress, 0, 0.5))
    surface = preview(
        photographed, review.maps.strokes, read_bare_reference(files, settings), model
    )
    classes = maps.keep_map(tray.project_id, surface.classes)
    with context.commit():
        made = {"classes": classes, "over": reading.artefacts[maps.CLASSES]}
        Tray.objects.filter(pk=tray.pk).update(preview=made)
        announce_tray(tray)


def _inputs(tray: Tray, reading: Reading) -> tuple[list[InputFile], CoatingSettings]:
    """Each file is called by its role."""
    roles = reading.originals
    files = [
        InputFile(original_file(tray.project_id, it).local_path(), role)
        for role, it in roles.items()
    ]
    named = {"bare_photo": BARE_ROLE, "mask": MASK_ROLE}
    settings = reading.settings | {name: role for name, role in named.items() if role in roles}
    return files, CoatingSettings.model_validate(settings)
