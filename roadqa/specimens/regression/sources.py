"""The ways of measuring texture. They read differently, so a fit takes only one of them."""

from dataclasses import dataclass

from roadqa.results.registry import METHODS
from workers.texture.quantities import F8, MPD, MTD


@dataclass(frozen=True)
class Source:
    key: str
    label: str
    method: str
    # MPD becomes MTD by the project's present conversion, so that no fit mixes two conversions.
    depth: str
    has_f8: bool = False
    # An MTD in a from–to table is some vehicle's estimate, and no sand patch.
    spots_only: bool = False


SAND_PATCH = Source("sand_patch", "Sand patch", "readings", MTD.key, spots_only=True)
TABLE_MPD = Source("table_mpd", "MPD from a table", "readings", MPD.key)
# Of a single photo, only MTD is ever validated. Its MPD and f8 stay indicative.
PHOTO = Source("photo", "Single photo, validated", "photo", MTD.key)


def all_sources() -> dict[str, Source]:
    """Any method that gives MPD is one. A tie goes to the first, as a laser covers most road."""
    instruments = [
        Source(name, method.spec.label, name, MPD.key, has_f8=F8 in method.spec.quantities)
        for name, method in METHODS.items()
        if MPD in method.spec.quantities and name not in (TABLE_MPD.method, PHOTO.method)
    ]
    return {source.key: source for source in (*instruments, SAND_PATCH, TABLE_MPD, PHOTO)}
