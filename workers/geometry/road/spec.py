from pydantic import Field

from workers.contract import MethodSpec, Quantity, Settings
from workers.geometry.units import METRES_PER_UNIT


class RoadSettings(Settings):
    model_config = Settings.model_config | {"coerce_numbers_to_str": True}

    name: str | None = Field(
        default=None,
        max_length=300,
        title="Alignment",
        description="Which alignment to read, where the file holds more than one.",
    )
    crs: str | None = Field(
        default=None,
        max_length=5000,
        title="Coordinate system",
        description="A code such as EPSG:27700. It replaces the one that the file names, and "
        "is needed to put the road on the map when the file names none.",
    )


def _length(key: str, label: str, short_label: str) -> Quantity:
    return Quantity(key, label, short_label, "m", 3, "ft", 1 / METRES_PER_UNIT["ft"])


SPEC = MethodSpec(
    name="road",
    label="Road centreline",
    version="1",
    settings=RoadSettings,
    quantities=(
        _length("length_m", "Length of the centreline", "Length"),
        _length("start_station_m", "Chainage at the start", "Start"),
        _length("end_station_m", "Chainage at the end", "End"),
    ),
    entry="workers.geometry.road.method:analyse",
    recogniser="workers.geometry.road.recognition:recognise",
)
