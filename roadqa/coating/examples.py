"""What a segmenter can learn from: brush strokes, and the grades of confirmed trays."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from roadqa.coating.maps import STONES
from roadqa.coating.models import Reading, Tray
from roadqa.projects.models import Project
from roadqa.results.artefacts import artefact_file
from roadqa.storage.files import Stored
from roadqa.training.models import ModelVersion
from roadqa.training.registry import Candidate, Trainable
from roadqa.uploads.models import original_file
from workers.coating.learning.spec import LABELS_ROLE, LEARNER, PHOTO_ROLE, STONES_ROLE, grade_fact
from workers.learning.dataset import Example


def candidates(projects: Sequence[Project]) -> Iterator[Candidate]:
    """Retracted trays teach nothing, but still tell which stones a model knows."""
    read = Tray.objects.filter(project__in=projects).exclude(automatic=None).order_by("pk")
    related = read.select_related("test__analysis", "automatic", "confirmed")
    trays = [(it, it.automatic) for it in related.defer("automatic__stones") if it.automatic]
    learnt = _learnt_sources(projects)
    known: dict[str, set[str]] = defaultdict(set)
    for tray, reading in trays:
        known[tray.specimen] |= learnt.intersection(reading.input_hashes)
    for tray, reading in trays:
        if tray.test.is_current and (tray.strokes or confirmed_grades(tray)):
            yield _candidate(tray, reading, sorted(known[tray.specimen]))


def confirmed_grades(tray: Tray) -> dict[int, float]:
    rows = tray.confirmed.stones if tray.confirmed else []
    return {row["id"]: row["grade"] for row in rows if row["counted"] and row["grade"] is not None}


def _candidate(tray: Tray, reading: Reading, related_sources: list[str]) -> Candidate:
    files, grades = _files(tray, reading), confirmed_grades(tray)
    example = Example(
        name="tray",
        group=tray.specimen,
        files={
            role: "map.png" if role in (LABELS_ROLE, STONES_ROLE) else "a.jpg" for role in files
        },
        sources=reading.input_hashes,
        related_sources=related_sources,
        tags=_tags(tray, reading),
        facts={
            "layout": reading.settings["layout"],
            **{grade_fact(n): it for n, it in grades.items()},
        },
    )
    return Candidate(example, files, tray.project_id, tray.pk, tray.test.name)


def _files(tray: Tray, reading: Reading) -> dict[str, Stored]:
    files = {role: original_file(tray.project_id, it) for role, it in reading.originals.items()}
    if tray.strokes:
        files[LABELS_ROLE] = artefact_file(tray.project_id, tray.strokes)
    if tray.confirmed and confirmed_grades(tray):
        files[STONES_ROLE] = artefact_file(tray.project_id, tray.confirmed.artefacts[STONES])
    return files


def _tags(tray: Tray, reading: Reading) -> dict[str, str]:
    """The kind of rock may travel with a model. Its source may not."""
    tags = {"lights": "one" if PHOTO_ROLE in reading.originals else "several"}
    return tags | ({"aggregate": tray.aggregate.casefold()} if tray.aggregate else {})


def _learnt_sources(projects: Sequence[Project]) -> set[str]:
    organisations = {project.organisation_id for project in projects}
    versions = ModelVersion.objects.filter(organisation__in=organisations, method=LEARNER.method)
    cards = versions.values_list("card_json__sources", flat=True)
    return {source for sources in cards for source in sources or ()}


TRAINABLE = Trainable(
    learner=LEARNER,
    label="Bitumen coating",
    candidates=candidates,
    advice="Open a tray under Coating, and brush a few strokes on each kind of surface.",
    validation_route="coating-validation",
)
