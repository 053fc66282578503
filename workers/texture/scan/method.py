"""The `scan` method: a file in, texture values out."""

from collections.abc import Sequence

from workers.contract import InputFile, Notice, Outcome, Progress, only_file, stage
from workers.formats.scans.reader import read_scan
from workers.refusals import CannotAnalyse
from workers.texture.scan.scaling import Scaling
from workers.texture.scan.spec import ScanSettings
from workers.texture.surface.analysis import analyse_surface

# Rolled surfaces skew negative and fresh chipseal a little positive.
UNLIKELY_SKEWNESS = 0.7


def analyse(files: Sequence[InputFile], settings: ScanSettings, progress: Progress) -> Outcome:
    file = only_file(files)
    scaling = Scaling(file.name, settings)
    try:
        surface = scaling.height_map(
            read_scan(file, stage(progress, 0, 0.4)), stage(progress, 0.4, 0.55)
        )
        progress(0.55)
        outcome = analyse_surface(surface, settings, stage(progress, 0.55, 1))
    except CannotAnalyse as refusal:
        message = f"{file.name}: {refusal.message}"
        raise CannotAnalyse(refusal.code, message, refusal.suggestion) from refusal
    outcome.inferred = scaling.inferred
    outcome.warnings = [*scaling.notices, *outcome.warnings, *_upside_down(outcome)]
    return outcome


def _upside_down(outcome: Outcome) -> list[Notice]:
    if outcome.values["skewness"] <= UNLIKELY_SKEWNESS:
        return []
    message = (
        "The surface is mostly peaks, where pavement is mostly flat tops with voids. If the file "
        "holds depths or distances from the sensor, change which way larger values are."
    )
    return [Notice("maybe_upside_down", message)]
