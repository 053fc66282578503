import numpy as np
import pytest

from tests.pdfs import pages_of, text_of
from workers.formats.pdf.document import Document, Facts, Heading, Paragraph, Pictures, Table
from workers.formats.pdf.plots import Axis, Plot
from workers.formats.pdf.writing import pdf_of
from workers.formats.photos import jpeg_of


def document_with(name, rows=1):
    plot = Plot(Axis(name, 0, 1), Axis("Value", 0, 1)).picture(caption=name)
    blocks = [Heading(name), Paragraph(name, "bad"), Facts([("Name", name)]), Pictures([plot])]
    blocks.append(Table(["Name", "Value"], [[name, "1.0"]] * rows, numbers=[1], tones=["bad"]))
    logo = jpeg_of(np.zeros((20, 60), np.uint8))
    return Document(name, logo=logo, reference="R-1", blocks=blocks)


@pytest.mark.parametrize("name", ["=1+1", "<script>", '#import "x"', "Łódź 道路", "$a$ *b* // c"])
def test_a_name_is_printed_as_it_was_typed(name):
    assert text_of(pdf_of(document_with(name))).count(name) == 7


def test_every_page_has_the_reference_the_page_count_and_the_headings():
    pages = pages_of(pdf_of(document_with("Lot", rows=120)))
    assert len(pages) > 2
    for number, text in enumerate(pages, 1):
        assert f"R-1 Page {number} of {len(pages)}" in text
        assert "Name Value" in text
