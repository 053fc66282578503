from roadqa.results.editing import edit_tests

HEAD = "Point,Date,Chainage,MTD (mm)\n"
FIRST = HEAD + "P1,2025-06-10,10,1.1\nP2,2025-06-10,20,0.2\n"
AGAIN = HEAD + "P1,2025-06-10,10,1.1\nP2,2025-06-10,20,1.2\nP3,2025-06-11,30,1.3\n"


def test_a_corrected_and_longer_sheet_leaves_one_test_for_each_row(
    project, site, send, client, files, technician
):
    first = send("sand.csv", FIRST)
    edit_tests(project, first.tests.filter(name="P1"), technician, layer="Surface")
    swings = send("swings.csv", "Point,Date,Chainage,BPN20\nP1,2025-06-10,10,55\n")
    assert "Keep one of each" not in client.get(f"{files}{swings.pk}/").text
    again = send("sand.csv", AGAIN)
    assert "already has 2 of these tests" in client.get(f"{files}{again.pk}/").text

    client.post(f"{files}{again.pk}/retract/", {"copies": "yes"})
    depths = project.measurements.current().filter(quantity="mtd_mm").order_by("from_m")
    kept = list(depths.values_list("value", "test__submission"))
    assert kept == [(1.1, first.pk), (1.2, again.pk), (1.3, again.pk)]
    assert "Keep one of each" not in client.get(f"{files}{again.pk}/").text


def test_a_second_test_of_a_point_that_day_does_not_replace_the_first(
    project, site, send, client, files
):
    send("sand.csv", FIRST)
    again = send("sand.csv", FIRST + "P2,2025-06-10,20,1.2\n")
    client.post(f"{files}{again.pk}/retract/", {"copies": "yes"})
    depths = project.measurements.current().filter(quantity="mtd_mm")
    assert sorted(depths.values_list("value", flat=True)) == [0.2, 1.1, 1.2]
