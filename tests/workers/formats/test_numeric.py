import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.workers.formats.table_files import text_file, workbook_file
from workers.formats import numeric
from workers.formats.layout import sniff_layout
from workers.refusals import CannotRead

NAN = np.nan
EXPECTED = [[0, 1.5], [0.5, NAN], [1, -2.25], [1.5, 3]]
CLEAN = "x,z\n0,1.5\n0.5,NaN\n1,-2.25\n1.5,3\n"


def read(file, columns=None):
    return np.vstack(list(numeric.numeric_blocks(file, sniff_layout(file), columns)))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.removeprefix("x,z\n"),
        "\ufeff" + CLEAN.removeprefix("x,z\n"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n,\n"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", " "),
        CLEAN.replace(",", "    ").replace("\n", " \n  "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", " ").replace(".", ","),
        CLEAN.replace("NaN", ""),
        CLEAN.replace("NaN", "#N/A"),
        CLEAN.replace("NaN", "inf"),
        CLEAN.replace("-", "−"),
        CLEAN.replace("\n1,", "\n# paused\n1,"),
        CLEAN + "Mean,0.75\n",
        "Run 7, north end\nOperator: Sample technician\n\n" + CLEAN,
        CLEAN.replace("x,z\n", "x,z\nmm,mm\n"),
        '"x","z"\n"0","1,5"\n"0,5",""\n"1","-2,25"\n"1,5","3"\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    np.testing.assert_array_equal(read(text_file(tmp_path, content)), EXPECTED)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252", "utf-8-sig"])
def test_encodings(tmp_path, encoding):
    file = text_file(tmp_path, CLEAN.replace("z", "z (µm)"), encoding=encoding)
    assert sniff_layout(file).header == ["x", "z (µm)"]
    np.testing.assert_array_equal(read(file), EXPECTED)


def test_a_workbook_takes_the_same_path(tmp_path):
    rows = [["x", "z"], [0, 1.5], [0.5, None], [1, -2.25], [1.5, "3"]]
    file = workbook_file(tmp_path, {"Notes": [["About this run"]], "Run": rows})
    np.testing.assert_array_equal(read(file), EXPECTED)


def test_chosen_columns_come_in_the_order_asked_and_keep_their_blanks(tmp_path):
    file = text_file(tmp_path, "tag,x,z\na,0,5\nb,1,\nc,2,7\n")
    np.testing.assert_array_equal(read(file, [2, 1]), [[5, 0], [NAN, 1], [7, 2]])
    np.testing.assert_array_equal(read(file, [2]), [[5], [NAN], [7]])


def test_one_column_of_decimal_commas_is_not_two_columns(tmp_path):
    file = text_file(tmp_path, "depth_mm\n-7,4\n-7,25\n0,5\n")
    np.testing.assert_array_equal(read(file), [[-7.4], [-7.25], [0.5]])


@pytest.mark.parametrize(
    ("ending", "code", "words"),
    [
        ("9,oops\n10,1\n", "not_a_number", 'line 503: "oops" in column "z"'),
        ("9,1,5\n10,1\n", "bad_row", "line 503: it has 3 cells"),
        ("9", "truncated", "line 503: the last line is cut short"),
    ],
)
def test_a_fault_names_its_line_across_blocks(tmp_path, monkeypatch, ending, code, words):
    monkeypatch.setattr("workers.formats.text.BLOCK_CHARACTERS", 100)
    file = text_file(tmp_path, "x,z\n" + "1,2\n" * 300 + "\n" + "1,2\n" * 200 + ending)
    with pytest.raises(CannotRead, match=words) as caught:
        read(file, [0, 1])
    assert caught.value.code == code


@pytest.mark.parametrize(
    "content", ["x,z\nabout 0,1\n1,2\n2,3\n3,4\n", "x,z\n#REF!,1\n1,2\n2,3\n3,4\n"]
)
def test_a_spoilt_first_row_is_not_taken_for_a_title(tmp_path, content):
    with pytest.raises(CannotRead, match="line 2"):
        read(text_file(tmp_path, content))


def test_a_spreadsheets_missing_value_is_no_comment(tmp_path):
    file = text_file(tmp_path, 'z\n"1"\n#N/A\n3\n4\n')
    np.testing.assert_array_equal(read(file), [[1], [NAN], [3], [4]])


def test_a_short_row_of_a_grid_is_refused(tmp_path):
    with pytest.raises(CannotRead, match="line 3: it has 2 cells"):
        read(text_file(tmp_path, "1,2,3\n1,2,3\n1,2\n1,2,3\n1,2,3\n1,2,3\n"))


def test_progress_rises_to_one(tmp_path, monkeypatch):
    monkeypatch.setattr("workers.formats.text.BLOCK_CHARACTERS", 10_000)
    file, shares = text_file(tmp_path, "x,z\n" + "1,2\n" * 20_000), []
    blocks = list(numeric.numeric_blocks(file, sniff_layout(file), None, shares.append))
    assert sum(map(len, blocks)) == 20_000
    assert len(blocks) > 5
    assert shares == sorted(shares)
    assert shares[-1] == 1


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    seed=st.integers(0, 1000),
    shape=st.tuples(st.integers(2, 30), st.integers(2, 90)),
    separator=st.sampled_from([",", ";", "\t", " ", "   ", ", "]),
)
def test_any_grid_survives_a_round_trip(tmp_path_factory, seed, shape, separator):
    grid = np.random.default_rng(seed).normal(size=shape)
    grid[np.abs(grid) > 1.8] = NAN
    content = "\n".join(separator.join(map(repr, row)) for row in grid.tolist())
    file = text_file(tmp_path_factory.mktemp("grid"), content)
    np.testing.assert_array_equal(read(file), grid)
