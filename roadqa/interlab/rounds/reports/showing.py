"""A report as cards on a page, or as a PDF."""

from typing import Any

from django.http import HttpResponse
from django.utils.safestring import mark_safe

from workers.formats.pdf.document import Block, Document, Heading, Pictures, Table

NOTICES = {"good": "notice success", "warn": "notice warning", "bad": "notice error"}


def cards(document: Document) -> list[dict[str, Any]]:
    """Each heading starts a card."""
    found: list[dict[str, Any]] = []
    for block in document.blocks:
        if isinstance(block, Heading):
            found.append({"title": block.text, "blocks": []})
        else:
            found[-1]["blocks"].append(_shown(block))
    return found


def _shown(block: Block) -> dict[str, Any]:
    if isinstance(block, Pictures):
        # `charts` escapes every word that it draws.
        return {"charts": [(mark_safe(it.content.decode()), it.caption) for it in block.pictures]}
    if isinstance(block, Table):
        tones = block.tones or [""] * len(block.rows)
        rows = [(tone, _cells(block, row)) for tone, row in zip(tones, block.rows, strict=True)]
        return {"headings": _cells(block, block.headings), "rows": rows}
    tone = getattr(block, "tone", "")
    return {**vars(block), "look": NOTICES.get(tone, tone and "muted small")}


def _cells(table: Table, row: Any) -> list[tuple[str, str]]:
    def look(at: int) -> str:
        return "number" if at in table.numbers else "wide" if at in table.wide else ""

    return [(cell, look(at)) for at, cell in enumerate(row)]


def pdf_response(document: Document, name: str) -> HttpResponse:
    from workers.formats.pdf.writing import pdf_of

    headers = {"Content-Disposition": f'attachment; filename="{name}.pdf"'}
    headers["Cache-Control"] = "private, no-store"
    return HttpResponse(pdf_of(document), content_type="application/pdf", headers=headers)
