"""The records that a search finds, as CSV, a workbook or an archive."""

import codecs
import csv
import io
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from typing import IO

import polars as pl
from django.http import FileResponse, Http404, StreamingHttpResponse

from roadqa.interlab.access import Seat
from roadqa.interlab.models import Consortium, Contribution, Record
from roadqa.interlab.withdrawing import withdraw_changed
from roadqa.storage.files import Stored
from workers.coating.pooling import packing
from workers.coating.pooling.entries import MOST_RECORDS, Entry
from workers.formats.csv_output import inert
from workers.formats.xlsx_output import Sheet, workbook_of
from workers.refusals import Refusal

COLUMNS = list(Entry.model_fields)
MOST_IN_A_WORKBOOK, MOST_ARCHIVED_IMAGES = 100_000, 2000


def response(consortium: Consortium, records: pl.DataFrame, ending: str) -> StreamingHttpResponse:
    name = f"pooled-records.{ending}"
    if ending == "csv":
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return StreamingHttpResponse(csv_parts(records), "text/csv; charset=utf-8", headers=headers)
    if not (write := {"xlsx": workbook, "zip": archived}.get(ending)):
        raise Http404("Records are exported as csv, xlsx or zip.")
    return FileResponse(write(consortium, records), as_attachment=True, filename=name)


def csv_parts(records: pl.DataFrame) -> Iterator[bytes]:
    # Without the mark, Excel reads the file in the computer's own code page.
    yield codecs.BOM_UTF8 + ",".join(COLUMNS).encode() + b"\r\n"
    for some in _table(records).iter_slices(5000):
        text = io.StringIO()
        csv.writer(text).writerows(map(inert, row) for row in some.iter_rows())
        yield text.getvalue().encode()


def workbook(consortium: Consortium, records: pl.DataFrame) -> IO[bytes]:
    _refuse_over(len(records), MOST_IN_A_WORKBOOK, "records")
    titles = [consortium.name, *["Generated sample data"] * consortium.is_sample]
    return io.BytesIO(workbook_of(Sheet("Records", COLUMNS, _table(records).iter_rows(), titles)))


def archived(consortium: Consortium, records: pl.DataFrame) -> IO[bytes]:
    _refuse_over(len(records), MOST_RECORDS, "records")
    folders = image_folders(consortium, records)
    _refuse_over(len(folders), MOST_ARCHIVED_IMAGES, "records with images")
    stream = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    rows = records.iter_rows(named=True)
    packing.write_archive(stream, rows, _images(folders), consortium.is_sample)
    stream.seek(0)
    return stream


def _images(folders: dict[str, Stored]) -> Iterator[tuple[str, str, bytes]]:
    for (record_id, folder), name in product(sorted(folders.items()), packing.EXCHANGED):
        with suppress(FileNotFoundError):
            yield record_id, name, (folder / name).read_bytes()


def image_folders(consortium: Consortium, records: pl.DataFrame) -> dict[str, Stored]:
    theirs = Contribution.objects.filter(member__consortium=consortium, with_images=True)
    uids = dict(theirs.values_list("pk", "uid"))
    pictured = records.filter("has_images").select("record", "contribution")
    return {uid: consortium.folder / uids[pk].hex / uid for uid, pk in pictured.iter_rows()}


def image_content(seat: Seat, record_id: str, name: str) -> bytes:
    """Of a pooled record, or of one in the laboratory's own preview."""
    withdraw_changed(seat.consortium)
    own = Record.objects.filter(contribution__member=seat.member, withdrawn="")
    pictured = (Record.objects.pooled(seat.consortium) | own).filter(uid=record_id, has_images=True)
    record = pictured.first() if name in (*packing.EXCHANGED, packing.THUMBNAIL) else None
    if record:
        with suppress(FileNotFoundError):
            return (record.contribution.folder / record.uid / name).read_bytes()
    raise Http404("No such image.")


def _table(records: pl.DataFrame) -> pl.DataFrame:
    """Grades are written as laboratories write them, so the table can be imported again."""
    return records.with_columns(grade=pl.col("rating")).select(COLUMNS)


def _refuse_over(count: int, most: int, what: str) -> None:
    if count > most:
        message = f"This export holds {most:,} {what} at most. Narrow the filters, or take CSV."
        raise Refusal("too_many", message)
