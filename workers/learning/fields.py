"""The training settings that every method has."""

from typing import Annotated, Any

from pydantic import Field

Seed = Annotated[int, Field(ge=0, le=2**31, title="Random seed")]


def epochs_field(default: int, title: str = "Epochs") -> Any:
    description = "The one with the least validation loss is kept."
    return Field(default=default, ge=1, le=1000, title=title, description=description)
