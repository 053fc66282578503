from roadqa.projects.display import shown
from workers.texture.quantities import MTD


def test_a_value_that_rounds_to_nothing_has_no_sign(project):
    depth = shown(project, MTD)
    assert [depth.number(mm) for mm in (-0.004, -0.006)] == ["0.00", "-0.01"]
