"""A correction names places and never a stone's number, so it holds when the stones are renumbered.

A point is [x, y], as shares of the photo's width and height from its top left.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, field_validator

from workers.coating.film import NAMES, Film
from workers.coating.scales import GRADES
from workers.refusals import Refusal

MOST_POINTS = 2000

Share = Annotated[float, Field(ge=0, le=1)]
Point = tuple[Share, Share]


class Part(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, str_strip_whitespace=True
    )


class Split(Part):
    """Parts every stone that the line crosses from edge to edge."""

    kind: Literal["split"] = "split"
    points: tuple[Point, ...] = Field(min_length=2, max_length=MOST_POINTS)

    def __str__(self) -> str:
        return "Split a stone"


class Outline(Part):
    """Makes a stone of the background inside the line. It has one `film` until it is brushed."""

    kind: Literal["outline"] = "outline"
    film: Film = Film.THICK
    points: tuple[Point, ...] = Field(min_length=3, max_length=MOST_POINTS)

    @field_validator("film")
    @classmethod
    def _on_a_stone(cls, film: Film) -> Film:
        if film == Film.BACKGROUND:
            raise ValueError("a stone is bare or has a film")
        return film

    def __str__(self) -> str:
        return f"Added a stone as {NAMES[self.film].lower()}"


class Merge(Part):
    """Makes one stone of those at the points."""

    kind: Literal["merge"] = "merge"
    points: tuple[Point, ...] = Field(min_length=2, max_length=50)

    def __str__(self) -> str:
        return f"Merged {len(self.points)} stones"


class Exclude(Part):
    kind: Literal["exclude", "include"]
    point: Point

    def __str__(self) -> str:
        return "Excluded a stone" if self.kind == "exclude" else "Counted a stone again"


class Brush(Part):
    """It marks stones only. `radius` is a share of the width. Film 0 says "not stone"."""

    kind: Literal["brush"] = "brush"
    film: Film
    radius: float = Field(gt=0, le=0.1)
    points: tuple[Point, ...] = Field(min_length=1, max_length=MOST_POINTS)

    def __str__(self) -> str:
        return f"Brushed {NAMES[self.film].lower()}"


class Grade(Part):
    kind: Literal["grade"] = "grade"
    point: Point
    grade: float
    reason: str = Field(min_length=1, max_length=500)

    @field_validator("grade")
    @classmethod
    def _on_the_scale(cls, grade: float) -> float:
        if grade not in GRADES:
            raise ValueError("a grade is 2 to 5, in halves")
        return grade

    def __str__(self) -> str:
        return f"Graded a stone {self.grade:g}: “{self.reason}”"


class Adopt(Part):
    """Takes a retrained preview's map in place of the one that it was made `over`."""

    kind: Literal["adopt"] = "adopt"
    classes: str
    over: str

    def __str__(self) -> str:
        return "Took the retrained preview"


Drawn = Split | Outline | Merge | Exclude | Brush | Grade
Act = Drawn | Adopt

_DRAWN: TypeAdapter[Drawn] = TypeAdapter(Annotated[Drawn, Field(discriminator="kind")])
_STORED: TypeAdapter[Act] = TypeAdapter(Annotated[Act, Field(discriminator="kind")])


def stored_act(stored: Any) -> Act:
    return _STORED.validate_python(stored)


def drawn_act(given: Any) -> Drawn:
    try:
        return _DRAWN.validate_python(given)
    except ValidationError as error:
        fault = error.errors()[0]
        name = fault["loc"][1] if len(fault["loc"]) > 1 else "kind"
        if name == "reason" and fault["type"] in ("missing", "string_too_short"):
            raise Refusal("bad_correction", "Say why the grade differs, for the record.") from error
        cause = fault["msg"].removeprefix("Value error, ")
        raise Refusal("bad_correction", f"The correction's {name} is wrong: {cause}.") from error
