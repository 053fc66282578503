"""What invalid segments mean for a result: a refusal, a warning or nothing."""

from collections.abc import Callable

from workers.contract import Notice
from workers.refusals import CannotAnalyse
from workers.texture.mpd import CHIPSEAL_SPIKE_FACTOR, LEAST_VALID_SHARE, Segments

# Losing fewer segments than this hardly moves a mean.
NOTABLE_SHARE = 0.1
SMOOTHEST_ROAD_MM, ROUGHEST_ROAD_MM = 0.05, 10.0
CHIPSEAL_ADVICE = f"Coarse chipseal needs a spike factor of {CHIPSEAL_SPIKE_FACTOR}"

# Works the same profile out again with the chipseal's spike factor.
AsChipseal = Callable[[], Segments]


def main_fault(segments: Segments) -> str:
    readable_share = 1 - segments.too_many_dropouts.mean()
    return "drop-outs" if readable_share < LEAST_VALID_SHARE else "spikes"


def refusal_of(
    name: str, segments: Segments, spike_factor: float, as_chipseal: AsChipseal
) -> CannotAnalyse:
    counts = (
        f"{name} has {segments.valid.sum():,} valid segments of {segments.valid.size:,}, and MPD "
        "needs half."
    )
    if main_fault(segments) == "drop-outs":
        return CannotAnalyse(
            "too_many_dropouts",
            f"{counts} The laser gave no reading for over 10 % of the others (drop-outs). Measure "
            "again on a dry, clean surface within the laser's range, or trim to the sound part.",
        )
    cause = f"{counts} At spike factor {spike_factor:g}, too many have over 5 % spikes."
    if spike_factor < CHIPSEAL_SPIKE_FACTOR and as_chipseal().mpd_mm is not None:
        advice = f"{cause} {CHIPSEAL_ADVICE}: if that is the surface, analyse it again with that."
        return CannotAnalyse("too_many_spikes", advice, {"spike_factor": CHIPSEAL_SPIKE_FACTOR})
    return CannotAnalyse(
        "too_many_spikes",
        f"{cause} {CHIPSEAL_ADVICE}, but even that is not enough here. Check the unit of height "
        "and the laser, then measure again.",
    )


def notices_on(
    segments: Segments, mpd_mm: float, spike_factor: float, as_chipseal: AsChipseal
) -> list[Notice]:
    notices = []
    spiky_share = (segments.too_many_spikes & ~segments.too_many_dropouts).mean()
    if spiky_share > NOTABLE_SHARE:
        message = f"{spiky_share:.0%} of the segments were left out for spikes, which may bias MPD."
        suggestion = {}
        if spike_factor < CHIPSEAL_SPIKE_FACTOR and (other_mm := as_chipseal().mpd_mm):
            message += f" {CHIPSEAL_ADVICE}, which gives {other_mm:.2f} mm, not {mpd_mm:.2f} mm."
            suggestion = {"spike_factor": CHIPSEAL_SPIKE_FACTOR}
        notices.append(Notice("spiky_segments", message, suggestion))
    if (lost_share := segments.too_many_dropouts.mean()) > NOTABLE_SHARE:
        message = f"{lost_share:.0%} of the segments were left out for drop-outs or missing rows."
        notices.append(Notice("dropout_segments", message))
    if not SMOOTHEST_ROAD_MM <= mpd_mm <= ROUGHEST_ROAD_MM:
        message = f"No road has an MPD of {mpd_mm:.2g} mm. Check the column and unit of height."
        notices.append(Notice("unlikely_depth", message))
    return notices
