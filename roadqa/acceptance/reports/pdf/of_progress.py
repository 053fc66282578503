"""A progress report for a period."""

from itertools import groupby

from roadqa.acceptance.models import Report
from roadqa.acceptance.reports.pdf.diagrams import long_section, time_chainage
from roadqa.acceptance.reports.pdf.maps import maps_of
from roadqa.acceptance.reports.pdf.marks import ROAD_COLOUR, Band
from roadqa.acceptance.reports.subjects import study_of
from roadqa.projects.road import station_label
from roadqa.results.records.facts import date_label
from roadqa.surveys.asbuilt import SiteWorks
from roadqa.surveys.progress import checks
from roadqa.surveys.progress.figures import Figures, LayerFigures, figures_of
from roadqa.surveys.progress.study import Study
from roadqa.surveys.progress.workbook import MEASURES
from roadqa.surveys.units import units_of
from workers.contract import Progress
from workers.formats.pdf.document import Block, Facts, Heading, Paragraph, Pictures, Table, Tone

SOURCE = (
    "Built and earned work is measured: it comes from the paving record and confirmed surveys, up "
    "to the period's last day. Area is length × the recorded width, or else the design's. A "
    "forecast assumes that the pace so far continues, and is no measurement."
)
SCHEDULE = (
    *("Layer", "Built", "Planned", "Earned", "Schedule index", "Working days behind"),
    *("Planned finish", "Forecast finish"),
)
QUANTITIES = ("Layer", "Quantity", "Unit", "Previous", "This period", "To date", "Design", "Basis")
RECORD = ("Date", "Site", "Lane", "Layer", "Work", "From", "To", "Weight", "Basis")


def blocks_of(report: Report, progress: Progress) -> list[Block]:
    study = study_of(report)
    whole, sites = figures_of(study)
    blocks: list[Block] = [_standing(study, whole), Heading("Schedule"), _schedule(whole)]
    blocks.append(Paragraph(SOURCE, "muted"))
    if len(sites) > 1:
        blocks += [Heading("Quantities, all sites"), _quantities(study, whole)]
    for done, (works, figures) in enumerate(zip(study.works, sites, strict=True)):
        progress(done / len(sites))
        blocks += _site(study, works, figures, len(sites) > 1)
    return [*blocks, *_record(study), *_checks(study)]


def _standing(study: Study, whole: Figures) -> Facts:
    weighting = study.counting.get_weighting_display().lower()
    return Facts(
        [
            ("Period", f"{date_label(study.since)} to {date_label(study.on)}"),
            ("Covers", str(study.site or "All sites")),
            ("Built", f"{whole.built_pct:.1f} % of the design, by {weighting} (measured)"),
            ("Plan", str(study.revision or "None")),
            ("Latest survey", date_label(whole.evidence.surveyed_on) or "None"),
            ("Latest record", date_label(whole.evidence.recorded_on) or "None"),
        ]
    )


def _schedule(scope: Figures) -> Table:
    parts: list[Figures | LayerFigures] = [*scope.layers, scope]
    rows = [("All layers" if it is scope else it.name, *_timing(it)) for it in parts]
    tones: list[Tone] = [
        "warn" if it.schedule and it.schedule.days_behind >= 1 else "" for it in parts
    ]
    return Table(SCHEDULE, rows, range(1, 8), tones=tones)


def _timing(part: Figures | LayerFigures) -> tuple[str, ...]:
    if (each := part.schedule) is None:
        return f"{part.built_pct:.1f} %", *["–"] * 6
    return (
        *(f"{pct:.1f} %" for pct in (part.built_pct, each.planned_pct, each.earned_pct)),
        "–" if each.schedule_index is None else f"{each.schedule_index:.2f}",
        *(f"{each.days_behind:z.1f}", date_label(each.planned_finish)),
        "Complete" if each.is_complete else date_label(each.forecast_finish) or "–",
    )


def _quantities(study: Study, scope: Figures) -> Table:
    units, rows = units_of(study.project), []
    for layer in scope.layers:
        name = layer.name
        for label, field, unit in MEASURES:
            parts = layer.previous, layer.period, layer.to_date, layer.design
            values = [getattr(part, field, None) for part in parts]
            if any(values):
                rows.append(
                    (name, label, units[unit].unit, *map(units[unit].number, values), "measured")
                )
                name = ""
    return Table(QUANTITIES, rows, range(3, 7), (0, 1), ["muted" if it[0] else "" for it in rows])


def _site(study: Study, works: SiteWorks, figures: Figures, is_one_of_many: bool) -> list[Block]:
    lanes = [lane for lane in study.lanes if lane.works is works]
    schedule: list[Block] = [Heading("Schedule", 2), _schedule(figures)]
    drawn = [draw(study, lane) for lane in lanes for draw in (long_section, time_chainage)]
    return [
        Heading(f"{works.site}: the layer on top on {date_label(study.on)}", 1, is_one_of_many),
        *maps_of(study.project, [], _on_top(study, works)),
        *(schedule if is_one_of_many else []),
        *(Heading(f"{works.site}: quantities"), _quantities(study, figures)),
        *(Heading(f"{works.site}: diagrams"), Pictures(drawn)),
    ]


def _on_top(study: Study, works: SiteWorks) -> list[Band]:
    """From the bottom layer up, which is the order of the key."""
    bands = []
    for lane_id in works.road.lanes:
        for layer, alike in groupby(works.lying(lane_id, study.on), lambda each: each.layer):
            if layer and (lying := list(alike)):
                ends_m, look = (lying[0].from_m, lying[-1].to_m), study.colour_of(layer)
                bands.append((layer.order, Band(works.site, lane_id, *ends_m, look, layer.name)))
    bare = Band(works.site, None, 0, works.site.length_m, ROAD_COLOUR, "No layer laid")
    return [bare, *(band for _, band in sorted(bands, key=lambda pair: pair[0]))]


def _record(study: Study) -> list[Block]:
    sites = {layer.pk: works.site for works in study.works for layer in works.layers}
    records = study.project.paving_records.filter(
        state="current", layer__in=list(sites), date__range=(study.since, study.on)
    )
    mass = units_of(study.project)["mass"]
    rows = [
        (
            *(date_label(it.date), str(sites[it.layer_id]), str(it.lane), str(it.layer)),
            it.get_work_display(),
            *(station_label(sites[it.layer_id], end_m) for end_m in it.ends_m),
            *(mass.text(it.tonnes), "measured"),
        )
        for it in records.select_related("lane", "layer").order_by("date", "pk")
    ]
    listed = Table(RECORD, rows, (5, 6, 7), (1, 3)) if rows else Paragraph("Nothing was recorded.")
    return [Heading("Paving record of the period"), listed]


def _checks(study: Study) -> list[Block]:
    look, queries = units_of(study.project)["thickness"], checks.flags_of(study)
    rows = [
        (date_label(it.date), f"{it.site} {it.lane}, {it.chainage}", f"{it.title}. {it.message}")
        for it in (checks.query_of(*pair) for pair in queries)
    ]
    rows += [
        (
            *(date_label(it.surveyed_on), f"{it.site} {it.lane}, {it.chainage}"),
            f"The step at the end of {it.layer} measures {look.text(it.height_mm)}, where the "
            f"design has {look.text(it.design_mm)}.",
        )
        for it in checks.odd_steps(study)[0]
    ]
    agreed = Paragraph("No conflict was found between the record, the surveys and the design.")
    return [
        Heading("Open queries"),
        Table(("Date", "Place", "Query"), rows, wide=(2,)) if rows else agreed,
    ]
