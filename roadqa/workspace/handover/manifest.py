import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints

MANIFEST_NAME = "handover.json"
FORMAT = 1
# A folder of the project's, and a plain name in it.
StoredName = Annotated[str, StringConstraints(pattern=r"^[a-z_]+/[A-Za-z0-9][\w.-]{0,150}$")]
Digest = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]


class TableEntry(BaseModel):
    columns: list[str] = Field(max_length=200)
    rows: int
    sha256: Digest


class Manifest(BaseModel):
    kind: Literal["RoadQA handover"] = "RoadQA handover"
    format: int = FORMAT
    made_at: datetime.datetime
    project_id: int
    project: dict[str, str | bool]
    # Names by id. Nothing else is told of people and organisations.
    people: dict[int, str]
    organisations: dict[int, str]
    tables: dict[str, TableEntry]
    files: dict[StoredName, Digest]


def table_path(label: str) -> str:
    return f"tables/{label}.jsonl"


def file_path(name: str) -> str:
    return f"files/{name}"
