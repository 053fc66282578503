import pytest

from roadqa.results.records.figures import method_label


@pytest.mark.parametrize(
    ("table", "label"),
    [
        ("Point,MTD (mm)\nP1,1.1", "Sand patch"),
        ("Point,BPN20\nP1,60", "Pendulum"),
        ("Point,MTD (mm),BPN\nP1,1.1,60", "Sand patch and pendulum"),
        ("From (m),To (m),MTD (mm)\n0,100,1.1", "Survey table"),
    ],
)
def test_a_reading_is_named_for_its_test_and_not_for_its_file(send, table, label):
    assert method_label(send("sheet.csv", f"{table}\n").tests.get()) == label
