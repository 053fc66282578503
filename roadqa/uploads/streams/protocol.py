"""What a device may say, and how much of it. It is free of Django, for `roadqa send`."""

from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    StrictFloat,
    StrictInt,
    StringConstraints,
    ValidationError,
    model_validator,
)

from workers.refusals import Refusal

MOST_BATCH_BYTES = 1024**2
MOST_OPENING_BYTES = 64 * 1024
MOST_ROWS, MOST_COLUMNS, MOST_FIXES, MOST_FILES = 10_000, 64, 1000, 50
MOST_BATCHES = 1_000_000
MOST_HOURS = 12
DEVICE_PREFIX = "rqd_"
SAMPLE_TYPES = {"s16": "<i2", "s32": "<i4", "f32": "<f4"}

ONE_LINE = r"^[^\x00-\x1f\x7f]*$"
Words = Annotated[str, StringConstraints(max_length=100, pattern=ONE_LINE)]
FileName = Annotated[str, StringConstraints(min_length=1, max_length=255, pattern=ONE_LINE)]
Cell = StrictInt | StrictFloat | Words | None
Scalar = bool | int | float | Annotated[str, Field(max_length=2000, pattern=r"^[^\x00]*$")] | None
Reading = Annotated[float, Field(ge=0, le=1e6)] | None
Fix = tuple[
    Annotated[float, Field(ge=-3600, le=3600 * (MOST_HOURS + 1))],
    Annotated[float, Field(ge=-90, le=90)],
    Annotated[float, Field(ge=-180, le=180)],
    Reading,
    Reading,
]


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class StreamAudio(Message):
    rate_hz: int = Field(ge=4000, le=384_000)
    channels: int = Field(default=1, ge=1, le=32)
    sample_type: Literal["s16", "s32", "f32"] = "s16"

    @property
    def frame_bytes(self) -> int:
        return self.channels * int(self.sample_type[1:]) // 8


class Opening(Message):
    """Give `columns` for a robot's survey, or `audio` for a drive."""

    key: str = Field(
        pattern=r"^[A-Za-z0-9_.:-]{1,80}$",
        description="Chosen afresh for each recording. The same key gives the same stream.",
    )
    name: Words = ""
    columns: list[Words] | None = Field(default=None, min_length=1, max_length=MOST_COLUMNS)
    audio: StreamAudio | None = None
    started_at: AwareDatetime | None = Field(
        default=None, description="Of the first sample of sound. Left out, it is now."
    )
    settings: dict[Words, Scalar] = {}
    details: dict[Words, Scalar] = {}
    files: list[FileName] = Field(
        default=[],
        max_length=MOST_FILES,
        description="The sender's own files, which come in parts and are kept as the originals.",
    )

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if (self.columns is None) == (self.audio is None):
            raise ValueError("give either columns or audio")
        if self.started_at and not 1970 < self.started_at.year < 3000:
            raise ValueError("started_at is no likely date; leave it out if the clock is not set")
        return self

    @property
    def method(self) -> str:
        return "drive" if self.audio else "survey"


class FilePart(Message):
    file: int = Field(ge=0, lt=MOST_FILES, description="Its place in the opening's `files`.")
    data: str = Field(description="The file's next bytes, in base64.")


class StreamBatch(Message):
    number: StrictInt = Field(ge=0, lt=MOST_BATCHES, description="Counted from 0.")
    rows: list[list[Cell]] = Field(default=[], max_length=MOST_ROWS, fail_fast=True)
    frame: StrictInt | None = Field(
        default=None, ge=0, description="How many frames were recorded before these samples."
    )
    samples: str = Field(default="", description="Little-endian and interleaved, in base64.")
    fixes: list[Fix] = Field(
        default=[],
        max_length=MOST_FIXES,
        fail_fast=True,
        description="Each is seconds since the first sample, latitude, longitude, speed in m/s "
        "and accuracy in m. The last two may be null.",
    )
    part: FilePart | None = None


class Closing(Message):
    batches: StrictInt | None = Field(
        default=None,
        ge=0,
        le=MOST_BATCHES,
        description="How many were sent. If any of them is missing, the stream stays open.",
    )


class Rebuff(Refusal):
    """A refusal with the status that HTTP gives it, and facts that a program can act on."""

    def __init__(self, status: int, code: str, message: str, **facts: Any):
        super().__init__(code, message)
        self.status, self.facts = status, facts

    def as_dict(self) -> dict[str, Any]:
        return super().as_dict() | self.facts


Said = TypeVar("Said", bound=Message)


def parsed(kind: type[Said], text: bytes) -> Said:
    most_bytes = MOST_BATCH_BYTES if kind is StreamBatch else MOST_OPENING_BYTES
    if len(text) > most_bytes:
        message = f"This message may be at most {most_bytes // 1024:,} kB. Send less at a time."
        raise Rebuff(413, "request_too_large", message)
    try:
        return kind.model_validate_json(text or b"{}")
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(str(step)[:40] for step in fault["loc"][:3]) or "The message"
        raise Refusal("invalid", f"{where}: {fault['msg']}. Nothing of it was stored.") from error
