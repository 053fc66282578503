"""Zips and workbooks written by hand, so that they can hold what no library would write."""

import io
import struct
import zipfile

SPREADSHEET_ML = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
SECTOR, END_OF_CHAIN, FREE = 512, -2, -1


def zipped(members, method=zipfile.ZIP_DEFLATED):
    """A member is text, bytes, or a list of pieces."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, content in members.items():
            with archive.open(name, "w") as member:
                for piece in content if isinstance(content, list) else [content]:
                    member.write(piece.encode() if isinstance(piece, str) else piece)
    return stream.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def understated(content):
    """Its last member claims to unpack to 100 bytes."""
    at = content.rindex(b"PK\x01\x02") + 24
    return content[:at] + struct.pack("<I", 100) + content[at + 4 :]


def xlsx(rows_xml, texts="", dimension="A1:B2", sheets=1):
    def relations(kind, target):
        link = f'<Relationship Id="r" Type="{RELATIONS}/{kind}" Target="{target}"/>'
        return f"<Relationships>{link}</Relationships>"

    listed = "".join(f'<sheet name="S{n}" sheetId="{n + 1}" r:id="r"/>' for n in range(sheets))
    opening = f'<worksheet {SPREADSHEET_ML}><dimension ref="{dimension}"/><sheetData>'
    return zipped(
        {
            "_rels/.rels": relations("officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": f'<workbook {SPREADSHEET_ML} xmlns:r="{RELATIONS}"><sheets>'
            f"{listed}</sheets></workbook>",
            "xl/_rels/workbook.xml.rels": relations("worksheet", "worksheets/sheet1.xml"),
            "xl/sharedStrings.xml": f"<sst {SPREADSHEET_ML}>{texts}</sst>",
            "xl/worksheets/sheet1.xml": [opening, *rows_xml, "</sheetData></worksheet>"],
        }
    )


def ods_row(cells, across=1, down=1):
    def cell(value):
        start = f'<table:table-cell table:number-columns-repeated="{across}" office:value-type='
        if isinstance(value, str):
            return f'{start}"string"><text:p>{value}</text:p></table:table-cell>'
        return f'{start}"float" office:value="{value}"/>'

    content = "".join(map(cell, cells))
    return f'<table:table-row table:number-rows-repeated="{down}">{content}</table:table-row>'


def ods(rows_xml):
    table = f'<table:table table:name="S">{"".join(rows_xml)}</table:table>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content>{table}</office:document-content>",
        }
    )


def xls(cells, last_row=9, last_column=9):
    """BIFF8, from values by row and column."""

    def record(kind, body=b""):
        return struct.pack("<HH", kind, len(body)) + body

    def part(kind, *records):
        return record(0x809, struct.pack("<HH12x", 0x600, kind)) + b"".join(records) + record(0xA)

    def cell(place, value):
        if isinstance(value, str):
            return record(0x204, struct.pack("<HH2xHx", *place, len(value)) + value.encode())
        return record(0x203, struct.pack("<HH2xd", *place, value))

    dimensions = record(0x200, struct.pack("<IIHH2x", 0, last_row, 0, last_column))
    listing = part(5, record(0x85, struct.pack("<I2xBx", 37, 1) + b"S"))
    return _compound_file(listing + part(0x10, dimensions, *map(cell, cells, cells.values())))


def _compound_file(workbook):
    """One table sector, one directory sector, and the stream's eight."""

    def entry(name, kind, child, start, size):
        spelt = (name + "\0").encode("utf-16-le")
        layout = "<64sHBBiii36xiI4x"
        return struct.pack(layout, spelt, len(spelt), kind, 1, FREE, FREE, child, start, size)

    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H10x3iI5i", 0x3E, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, END_OF_CHAIN, 0, END_OF_CHAIN, 0, 0
    )
    table = struct.pack("<10i", -3, END_OF_CHAIN, *range(3, 10), END_OF_CHAIN)
    directory = entry("Root Entry", 5, 1, END_OF_CHAIN, 0) + entry("Workbook", 2, FREE, 2, 4096)
    sectors = header.ljust(SECTOR, b"\xff"), table.ljust(SECTOR, b"\xff")
    return b"".join(sectors) + directory.ljust(SECTOR, b"\0") + workbook.ljust(4096, b"\0")
