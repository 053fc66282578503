"""The job that calibrates a rig. Only workers import this."""

from typing import Any

from roadqa.drives.calibrating import drive_rigs
from roadqa.jobs.context import JobContext
from roadqa.projects.access import Access
from roadqa.results.rigs.saving import edit_rig
from workers.acoustics.calibration import pa_per_unit_from_tone
from workers.contract import InputFile
from workers.formats.audio import Recording, open_recording
from workers.refusals import CannotAnalyse, Refusal

CALIBRATIONS = ("pa_per_unit", "pa_per_unit_by_channel", "sensitivity_mv_pa", "full_scale_v")


def calibrate(context: JobContext) -> None:
    job = context.job
    upload = job.project.uploads.get(pk=job.payload["upload"])
    recording = open_recording(InputFile(upload.local_path, upload.name))
    heard = [_factor(recording, job.payload["level_db"], it) for it in range(recording.channels)]
    with context.commit():
        access = job.created_by and Access(job.created_by, job.project)
        rig = access and drive_rigs(access).filter(pk=job.payload["rig"]).first()
        if not access or not rig:
            raise Refusal("no_rig", "The rig, or whoever asked, has gone. Calibrate it again.")
        others = {name: it for name, it in rig.settings.items() if name not in CALIBRATIONS}
        edit_rig(access, rig, settings=others | _calibration(heard, rig.settings))


def _factor(recording: Recording, level_db: float, channel: int) -> float | CannotAnalyse:
    try:
        return float(f"{pa_per_unit_from_tone(recording, level_db, channel):.5g}")
    except CannotAnalyse as refusal:
        return refusal


def _calibration(heard: list[float | CannotAnalyse], before: dict[str, Any]) -> dict[str, Any]:
    """A channel with no tone keeps its factor. It never takes another microphone's."""
    factors = [each for each in heard if isinstance(each, float)]
    earlier = before.get("pa_per_unit_by_channel", "").split()
    has_several = bool(earlier) or "," in before.get("microphones", "")
    if len(factors) == 1 and not has_several:
        return {"pa_per_unit": factors[0]}
    for each in heard:
        if isinstance(each, CannotAnalyse) and not (factors and len(earlier) == len(heard)):
            raise each
    if len(heard) == 1:
        raise Refusal(
            "one_channel",
            "The rig has several microphones, and this recording has one channel. Record them "
            "all, with the calibrator on each in turn.",
        )
    merged = [it if isinstance(it, float) else earlier[index] for index, it in enumerate(heard)]
    return {"pa_per_unit_by_channel": " ".join(map(str, merged))}
