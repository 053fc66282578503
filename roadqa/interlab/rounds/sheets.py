"""The blank sheet that a laboratory fills in and returns."""

import csv
import io

from django.http import HttpResponse

from roadqa.interlab.models import Round
from roadqa.interlab.rounds.sending import asked_items
from workers.formats.csv_output import inert

UNNAMED = "Your name"


def blank_sheet(round: Round, laboratory: str = "") -> HttpResponse:
    results = [f"Result {number + 1}" for number in range(round.replicates)]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["Sample", "Lab", *results, "U (k=2)"])
    for item in asked_items(round):
        named = [f"{item.reference} {item}", inert(laboratory or UNNAMED)]
        writer.writerow([*named, *[""] * (len(results) + 1)])
    saved_as = {"Content-Disposition": f'attachment; filename="round-{round.pk}-sheet.csv"'}
    content = text.getvalue().encode("utf-8-sig")
    return HttpResponse(content, content_type="text/csv; charset=utf-8", headers=saved_as)
