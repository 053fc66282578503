"""The job that reads a round's file: it cleans a photo, or imports a returned sheet."""

from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from roadqa.interlab.models import Participant, Round, RoundFile, RoundItem
from roadqa.interlab.rounds import planning
from roadqa.interlab.rounds.links import guest_key
from roadqa.interlab.rounds.roster import roster_of
from roadqa.interlab.rounds.running import changing, record
from roadqa.interlab.rounds.sending import Entry, Source, asked_items, send_results
from roadqa.interlab.rounds.sheets import UNNAMED
from roadqa.interlab.rounds.values import check_value
from roadqa.jobs.context import JobContext
from workers.contract import InputFile
from workers.formats.cells import plain_text, shown
from workers.formats.photos import jpeg_of, read_photo
from workers.formats.workbooks import is_workbook
from workers.refusals import Refusal
from workers.statistics.laboratories import sheet as sheets
from workers.statistics.laboratories.proficiency import COVERAGE_FACTOR

LONGEST_PX = 2400


def read_file(context: JobContext) -> None:
    file = RoundFile.objects.filter(pk=context.job.payload["file"], is_done=False).first()
    if file is None:
        return
    try:
        store = _read(file)
        with context.commit():
            store()
            file.is_done, file.problem = True, ""
            file.save()
    except Refusal as refusal:
        problem = refusal.message.replace("\0", "").encode(errors="replace").decode()
        RoundFile.objects.filter(pk=file.pk).update(problem=problem, content=b"")


def _read(file: RoundFile) -> Callable[[], None]:
    with TemporaryDirectory() as folder:
        source = InputFile(Path(folder, "file"), file.name)
        source.path.write_bytes(file.content)
        if file.participant is not None:
            sheet = sheets.read_sheet(source)
            return partial(_keep_sheet, file, file.participant, sheet, is_workbook(source))
        # Only the pixels are carried over.
        return partial(_keep_photo, file, jpeg_of(read_photo(source, LONGEST_PX)))


def _keep_photo(file: RoundFile, jpeg: bytes) -> None:
    round = file.round
    with changing(round, Round.State.DRAFT):
        planning.require_room(round)
        shows = round.items.filter(pk=file.item_id or 0).first()
        if shows is None:
            raise Refusal("no_such_item", f"The sample of {file.name} has been removed.")
        taken = set(round.items.values_list("sample", flat=True))
        name = next(it for number in count(1) if (it := f"Photo {number}") not in taken)
        shared = planning.shared_with_photos(shows)
        file.item = round.items.create(sample=name, photo_of=shows, **shared)
        file.content, file.note = jpeg, f"Added as {name}."


def _keep_sheet(
    file: RoundFile, participant: Participant, sheet: sheets.Sheet, from_workbook: bool
) -> None:
    _check_sender(file, participant, sheet)
    items = {item.reference: item for item in asked_items(file.round)}
    rows: dict[RoundItem, list[sheets.Entry]] = {}
    for cell in (cell for cell in sheet.entries if not cell.is_excluded):
        place = f"{file.name}, row {cell.row}"
        item = items.get(cell.level.split()[0].upper())
        if item is None:
            cause = "is not a sample of this round. Fill in the round's own blank sheet."
            raise Refusal("no_such_item", f"{place}: {shown(cell.level)} {cause}")
        check_value(item, cell.value, place)
        if from_workbook:
            _refuse_fraction(item, cell.value, place)
        rows.setdefault(item, []).append(cell)
        if len(rows[item]) > item.replicates:
            raise Refusal("too_many_values", f"{place}: {item} takes at most {item.replicates}.")
    entries = [_entry(item, cells) for item, cells in rows.items()]
    send_results(participant, file.sent_by, entries, Source.SHEET)
    record(file.round, file.sent_by, f"Imported a sheet for {participant}.", is_named=True)
    short = [str(it) for it in items.values() if len(rows.get(it, ())) < it.replicates]
    file.note = f"Imported for {participant}."
    if short:
        file.note += f" Empty cells were left out, for {'; '.join(short)}."


def _refuse_fraction(item: RoundItem, value: float, place: str) -> None:
    """A workbook keeps a cell that shows 85% as 0.85, and nobody sees it until the round closes."""
    if item.quantity and item.unit == "%" and 0 < value <= 1:
        raise Refusal(
            "fractions",
            f"{place}: {value:g} may mean {100 * value:g} %. Write plain numbers, as 85 for 85 %, "
            "or save the sheet as CSV.",
        )


def _entry(item: RoundItem, cells: list[sheets.Entry]) -> Entry:
    expanded, factor = cells[0].expanded_uncertainty, cells[0].coverage_factor or COVERAGE_FACTOR
    uncertainty = expanded and expanded * COVERAGE_FACTOR / factor
    return Entry(item.pk, [cell.value for cell in cells], uncertainty=uncertainty)


def _check_sender(file: RoundFile, participant: Participant, sheet: sheets.Sheet) -> None:
    def key(name: str) -> str:
        return guest_key(plain_text(name).removeprefix("'"))

    others = {key(line.name) for line in roster_of(file.round)} - {key(str(participant))}
    named = [cell for cell in sheet.entries if key(cell.lab) != key(UNNAMED)]
    for cell in named:
        if key(cell.lab) in others or cell.lab != named[0].lab:
            raise Refusal(
                "other_laboratory",
                f"{file.name}, row {cell.row}: it names {shown(cell.lab)}, and you chose "
                f"{participant}. Import each laboratory's own sheet under its name.",
            )
