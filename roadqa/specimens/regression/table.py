"""The pairs as rows, the same for the page, the API and the CSV."""

import csv
import io
from typing import Any

import polars as pl

from roadqa.projects.models import Project
from roadqa.projects.road import road_of, sites_in, station_label
from roadqa.specimens.regression.fitting import Fit
from roadqa.specimens.regression.study import Study
from workers.formats.csv_output import inert

COLUMNS = {
    "pendulum_test": "test",
    "pendulum_name": "name",
    "texture_test": "test_partner",
    "texture_name": "name_partner",
    "mix": "mix_name",
    **{name: name for name in ("tested_on", "age_years", "match", "gap_m", "days")},
    **{name: name for name in ("mtd_mm", "f8", "bpn20", "fitted", "residual")},
    "pendulum_basis": "basis",
    "texture_basis": "basis_partner",
}
PLACE_COLUMNS = ("site", "station", "lane")


def pair_rows(project: Project, rows: pl.DataFrame) -> list[dict[str, Any]]:
    sites = {site.pk: site for site in sites_in(project)}
    listed = []
    for row in rows.iter_rows(named=True):
        place: dict[str, Any] = dict.fromkeys(PLACE_COLUMNS)
        if (site := sites.get(row["site"])) and row["from_m"] is not None:
            lane = road_of(site).lanes.get(row["lane"])
            place = {
                "site": site.name,
                "station": station_label(site, row["from_m"]),
                "lane": lane.name if lane else None,
            }
        listed.append({name: row[column] for name, column in COLUMNS.items()} | place)
    return listed


def pairs_csv(study: Study, fit: Fit) -> str:
    shared = {"texture_source": study.source.key, "mtd_conversion": study.conversion_note}
    text = io.StringIO()
    writer = csv.DictWriter(text, [*COLUMNS, *PLACE_COLUMNS, *shared])
    writer.writeheader()
    for row in pair_rows(study.project, fit.rows):
        writer.writerow({name: inert(cell) for name, cell in (row | shared).items()})
    return text.getvalue()
