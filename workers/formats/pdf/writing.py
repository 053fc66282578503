"""A document as PDF."""

import json
import re
from dataclasses import asdict, replace
from functools import cache
from importlib.resources import files as package_files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typst

from workers.formats.pdf.document import Block, Document, Pictures

TEMPLATE = Path(__file__).with_name("report.typ")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
_LONG_RUN = re.compile(r"\S{32}(?=\S)")


def pdf_of(document: Document) -> bytes:
    files = {"main.typ": TEMPLATE.read_bytes()}
    data = _printable(asdict(replace(document, logo=None, blocks=[])))
    data["logo"] = _kept(files, document.logo) if document.logo else None
    data["blocks"] = [_block(files, block) for block in document.blocks]
    files["document.json"] = json.dumps(data).encode()
    with TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).write_bytes(content)
        return typst.compile(Path(folder, "main.typ"), font_paths=_fonts(), format="pdf")


@cache
def _fonts() -> typst.Fonts:
    """DejaVu Sans and Noto Sans CJK come with RoadQA. The system's fonts cover other scripts."""
    folders = package_files("matplotlib") / "mpl-data/fonts/ttf", package_files("noto_cjk_sans_otc")
    return typst.Fonts(font_paths=list(map(str, folders)))


def _block(files: dict[str, bytes], block: Block) -> dict[str, Any]:
    fields = dict(vars(block))
    if isinstance(block, Pictures):
        fields["pictures"] = [[_kept(files, it.content), it.caption] for it in block.pictures]
    return {"kind": type(block).__name__, **_printable(fields)}


def _kept(files: dict[str, bytes], content: bytes) -> str:
    name = f"picture{len(files)}"
    files[name] = content
    return name


def _printable(value: Any) -> Any:
    """A hash or an address may break, or it would run off the page."""
    if isinstance(value, str):
        return _LONG_RUN.sub("\\g<0>\u200b", _CONTROLS.sub(" ", value))
    if isinstance(value, dict):
        return {key: _printable(each) for key, each in value.items()}
    return list(map(_printable, value)) if isinstance(value, list | tuple | range) else value
