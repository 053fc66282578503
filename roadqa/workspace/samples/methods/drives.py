"""Two drives up the road over its three surfaces. The first is labelled, and ready to train on."""

import datetime as dt
from collections.abc import Iterator

import numpy as np

from roadqa.accounts.models import User
from roadqa.drives.labelling import label_spans
from roadqa.drives.surfaces import classes_named
from roadqa.projects.access import Access
from roadqa.projects.models import Project
from roadqa.results.models import Submission
from roadqa.results.rigs.saving import add_rig
from roadqa.results.submitting import submit
from roadqa.uploads.store import store_upload
from roadqa.workspace.samples import scene
from roadqa.workspace.samples.methods.road import lonlat_at
from roadqa.workspace.samples.parts import SampleFile
from workers.acoustics.simulation import PA_PER_UNIT, SURFACES, Drive, Speeds, gpx_of, wav_of

FROM_M, TO_M, LANE_OFFSET_M, KNOT_M = 320, 1480, 1.75, 20
SOUNDS = ("Dense asphalt", "Stone mastic asphalt", "Surface dressing")
SPEEDS = (
    Speeds([0, 3, 9, 22, 29, 42, 48], [68, 68, 90, 90, 68, 68, 88]),
    Speeds([0, 2, 8, 20, 27, 43, 49], [95, 95, 65, 65, 95, 95, 68]),
)
RIG = {
    "vehicle": "Simulated van",
    "tyre": "Summer",
    "microphones": "Rear wheel",
    "pa_per_unit": PA_PER_UNIT,
}
Made = tuple[Drive, list[SampleFile]]


def files() -> Iterator[Made]:
    line = [lonlat_at(at_m, LANE_OFFSET_M) for at_m in range(FROM_M, TO_M + 3 * KNOT_M, KNOT_M)]
    for number in range(len(SPEEDS)):
        drive, name = _drive(number), f"sample-drive-{number + 1}"
        sound, track = wav_of(drive), gpx_of(drive, line, wander_m=1)
        yield drive, [SampleFile(f"{name}.wav", sound), SampleFile(f"{name}.gpx", track)]


def download() -> bytes:
    return wav_of(_drive(0))


def add(project: Project, user: User, made: list[Made]) -> None:
    rig = project.organisation.rigs.filter(method="drive", name="Sample van").first()
    rig = rig or add_rig(Access(user, project), "drive", name="Sample van", settings=RIG)
    for number, (drive, pair) in enumerate(made):
        named = [(store_upload(project, it.name, it.content, user)[0], it.name) for it in pair]
        settings = {"utc_offset_h": 0}
        submission, _ = submit(project, user, named, method="drive", settings=settings)
        Submission.objects.filter(pk=submission.pk).update(rig=rig)
        if number == 0:
            _label(submission, user, drive)


def _drive(number: int) -> Drive:
    lengths_m = [min(it.to_m, TO_M) - max(it.from_m, FROM_M) for it in scene.SURFACES]
    stretches = [(length_m, SURFACES[it]) for length_m, it in zip(lengths_m, SOUNDS, strict=True)]
    start = dt.datetime.combine(scene.SURVEYED_ON, dt.time(10, 20 * number), dt.UTC)
    return Drive(stretches, SPEEDS[number], start=start, seed=number)


def _label(submission: Submission, user: User, drive: Drive) -> None:
    classes = classes_named(submission.project.organisation, SOUNDS)
    ends_s = drive.time_at(np.r_[0, drive.ends_m]).tolist()
    for index, name in enumerate(SOUNDS):
        label_spans(submission, user, [(ends_s[index], ends_s[index + 1])], classes[name])
