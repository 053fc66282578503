from xml.etree import ElementTree

import numpy as np
import pytest

from workers.formats.pdf.document import Document, Pictures
from workers.formats.pdf.plots import Axis, Plot, round_ticks
from workers.formats.pdf.writing import pdf_of


def test_ticks_are_round_and_inside_the_range():
    assert [label for _, label in round_ticks(0.58, 1.32)] == ["0.6", "0.8", "1.0", "1.2"]
    assert [label for _, label in round_ticks(-1000, 4200)][:3] == ["-1,000", "0", "1,000"]


@pytest.mark.parametrize("values", [[], [np.nan], [0, 0], [3, 3], [-2, -2], [0, 5]])
def test_any_values_give_an_axis_that_holds_them(values):
    axis = Axis.over("", values)
    assert axis.low < axis.high
    assert len(axis.marks()) > 1
    assert all(axis.low <= value <= axis.high for value in values if value == value)


def test_a_line_breaks_at_a_gap_and_labels_stay_text():
    plot = Plot(Axis("<script>\0 & 道路", 0, 4), Axis("", 0, 1))
    plot.line(range(5), [0, 1, np.nan, 1, 0], "red")
    svg = ElementTree.fromstring(plot.picture().content)
    [line] = [each.get("d") for each in svg.iter() if each.get("stroke") == "red"]
    assert (line.count("M"), line.count("L")) == (2, 2)
    assert "<script>  & 道路" in "".join(svg.itertext())


def test_east_asian_labels_are_set_in_a_font_that_has_them():
    picture = Plot(Axis("Łódź 道路", 0, 1), Axis("", 0, 1)).picture()
    assert b"NotoSansCJK" in pdf_of(Document("Latin only", blocks=[Pictures([picture])]))
