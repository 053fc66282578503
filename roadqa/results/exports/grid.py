"""The coordinate system of an export."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from roadqa.results.queries.naming import COLUMNS, named_rows
from roadqa.results.queries.network import Network
from roadqa.results.queries.selection import Selection
from roadqa.results.rollup.summaries import stored_summaries
from workers.geometry.crs import WGS84_CODE, from_lonlat, onto_grid, parse_crs, tidy_crs

# Each is about a millimetre.
DEGREE_DECIMALS, GRID_DECIMALS = 8, 3


@dataclass(frozen=True)
class Grid:
    """With no `crs`, positions stay in degrees and the columns x and y are left out."""

    crs: str = ""

    @classmethod
    def named(cls, text: str, selection: Selection) -> "Grid":
        """Refuses before the first byte is sent, if the project lies far outside the system."""
        if not text:
            return cls()
        corners = stored_summaries(selection.project).select("west", "south").drop_nulls()
        if len(corners):
            from_lonlat(text, *corners.to_numpy().T)
        return cls(tidy_crs(text))

    @property
    def definition(self) -> str:
        return self.crs or WGS84_CODE

    @property
    def columns(self) -> tuple[str, ...]:
        return (*COLUMNS, "x", "y", "crs") if self.crs else COLUMNS

    def rows(self, selection: Selection) -> Iterator[pl.DataFrame]:
        return map(self.placed, named_rows(selection))

    def placed(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.with_columns(*self.spots(rows), crs=pl.lit(self._label)) if self.crs else rows

    def spots(self, rows: pl.DataFrame) -> list[pl.Series]:
        return self.xy(rows["lon"].to_numpy(), rows["lat"].to_numpy())

    def vertices(self, rows: pl.DataFrame, network: Network) -> pl.DataFrame:
        """Of the rows that are lengths of a drawn road: the row's `index`, `x` and `y`."""
        lengths = rows.with_row_index().filter(network.drawable())
        row, lon, lat = network.lines(lengths)
        return pl.DataFrame([lengths["index"].gather(row), *self.xy(lon, lat)])

    @property
    def _label(self) -> str:
        return self.crs if "[" not in self.crs else parse_crs(self.crs).name

    def xy(self, lon: np.ndarray, lat: np.ndarray) -> list[pl.Series]:
        is_projected = bool(self.crs) and parse_crs(self.crs).is_projected
        both = np.array(onto_grid(self.crs, lon, lat) if self.crs else (lon, lat))
        both = both.round(GRID_DECIMALS if is_projected else DEGREE_DECIMALS)
        both[:, ~np.isfinite(both).all(axis=0)] = np.nan
        return [pl.Series(name, it, nan_to_null=True) for name, it in zip("xy", both, strict=True)]
