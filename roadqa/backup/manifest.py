"""What a backup says of itself. A backup is a ZIP file, with this as its last member."""

import datetime as dt

from pydantic import BaseModel

from roadqa.backup.reading import Table

MANIFEST_NAME = "roadqa-backup.json"
FORMAT = 1
HTTPS_FOLDER = "https"


class Member(BaseModel):
    path: str
    size: int
    sha256: str


class Versioned(BaseModel):
    """All that a later format promises to keep."""

    format: int = FORMAT
    migrations: list[tuple[str, str]]


class Manifest(Versioned):
    made_at: dt.datetime
    tables: list[Table]
    # By table. Each member is a series of MessagePack arrays of rows.
    rows: dict[str, Member]
    # By their names in the store.
    files: dict[str, Member]
    # By their names in the data folder.
    keys: dict[str, Member]
    # What was already wrong with the installation.
    faults: list[str]
