import numpy as np
import pytest
import tifffile
import xlsxwriter
from scipy.spatial.transform import Rotation

from tests.workers.texture.scan import files
from tests.workers.texture.surfaces import mesh, picked, tilt, wave, wave_values, with_faults
from workers.contract import InputFile
from workers.formats.scans import ply, table, tiff
from workers.refusals import NeedsAnswer, Refusal
from workers.texture.scan.spec import SPEC


@pytest.fixture
def path(tmp_path):
    """No suffix: the content must decide."""
    return tmp_path / "patch"


def run(path, **settings):
    return SPEC.run([InputFile.at(path)], settings)


def refusal_of(path, **settings):
    with pytest.raises(Refusal) as refusal:
        run(path, **settings)
    assert path.name in refusal.value.message
    return refusal.value


def patch(*spacings):
    x, y = mesh(*spacings, width_mm=24)
    return x, y, with_faults(wave(x) + tilt(x, y), holes=0.02, spikes=0.002)


def assert_is_the_wave(outcome, tolerance=0.01):
    assert picked(outcome, wave_values()) == pytest.approx(wave_values(), abs=tolerance)


@pytest.mark.parametrize("spacings", [(0.5, 0.5), (0.1424, 1.04)])
@pytest.mark.parametrize("write", files.WITH_SPACING)
def test_every_format_that_states_its_spacing_needs_no_settings(path, write, spacings):
    outcome = run(write(path, *patch(*spacings)))
    assert_is_the_wave(outcome)
    found = outcome.inferred["spacing_mm"], outcome.inferred["row_spacing_mm"]
    assert found == pytest.approx(spacings, rel=1e-4)
    assert SPEC.recognise([InputFile.at(path)]).confidence > 0.8


@pytest.mark.parametrize("write", files.WITHOUT_SPACING)
def test_a_grid_with_no_spacing_asks_for_it(path, write):
    assert refusal_of(write(path, *patch(0.25, 1.0))).setting == "spacing_mm"
    assert_is_the_wave(run(path, spacing_mm=0.25, row_spacing_mm=1.0))
    assert SPEC.recognise([InputFile.at(path)]).kind == "Height grid"


@pytest.mark.parametrize("write", [files.xyz_by_column_in_metres, files.integer_geotiff])
def test_what_was_inferred_gives_the_same_values_as_settings(path, write):
    first = run(write(path, *patch()))
    assert run(path, **first.inferred).values == pytest.approx(first.values, abs=1e-6)


def test_a_grid_in_a_workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "patch.xlsx") as book:
        sheet = book.add_worksheet()
        for row, heights in enumerate(wave(mesh(width_mm=10)[0])):
            sheet.write_row(row + 1, 1, heights)
    assert_is_the_wave(run(tmp_path / "patch.xlsx", spacing_mm=0.5))


def test_the_even_edge_of_a_clean_tilted_surface_is_not_an_axis(path):
    x, y = mesh(width_mm=24)
    assert refusal_of(files.bare_grid(path, x, y, wave(x) + tilt(x, y))).setting == "spacing_mm"
    assert table.read_table_scan(InputFile.at(path), lambda share: None).heights.shape == x.shape


@pytest.mark.parametrize("lines", [3, 4, 6])
def test_a_matrix_of_few_lines_is_not_a_list_of_points(path, lines):
    z = wave(mesh(width_mm=lines / 2)[0])
    for heights in (z, z.T):
        outcome = run(files.bare_grid(path, None, None, heights), spacing_mm=0.5)
        assert outcome.values["mpd_mm"] == pytest.approx(1.5, abs=0.01)


def test_points_keep_their_own_spacing_unless_they_are_only_numbered(path):
    x, y, z = patch()
    outcome = run(files.xyz(path, x, y, z), spacing_mm=0.2)
    assert_is_the_wave(outcome)
    assert "spacing_not_used" in {notice.code for notice in outcome.warnings}
    assert_is_the_wave(run(files.xyz(path, 2 * x - 0.5, 2 * y - 0.5, z), spacing_mm=0.5))


def scattered(count=60_000):
    x, y = np.random.default_rng(3).uniform((0, 0), (100, 60), (count, 2)).T
    return x, y, wave(x)


@pytest.mark.parametrize("count", [25_000, 100_000])
def test_scattered_points(path, count):
    x, y, z = scattered(count)
    z = with_faults(z + tilt(x, y), spikes=0.002)
    assert_is_the_wave(run(files.binary_ply(path, x, y, z)), 0.02)


@pytest.mark.parametrize("angles_deg", [(0, 0, 25), (12, -8, 0), (-90, 0, 0), (40, 10, 20)])
def test_a_cloud_at_any_angle(path, angles_deg):
    turned = Rotation.from_euler("xyz", angles_deg, degrees=True).apply(np.transpose(scattered()))
    assert_is_the_wave(run(files.binary_ply(path, *turned.T)), 0.02)


def test_uneven_points_along_even_scan_lines(path):
    x, y = mesh(0.05, 1.04)
    x = x + np.random.default_rng(0).uniform(-0.025, 0.025, x.shape)
    outcome = run(files.binary_ply(path, x, y, wave(x)))
    assert_is_the_wave(outcome)
    assert outcome.inferred["row_spacing_mm"] == pytest.approx(1.04)


def test_repeated_vertices_and_a_far_stray(path):
    points = np.hstack([np.tile(scattered(25_000), 6), [[9000], [-4000], [3]]])
    assert_is_the_wave(run(files.binary_ply(path, *points)), 0.02)


def test_a_hole_among_scattered_points_counts(path):
    x, y, z = scattered()
    z[(np.abs(x - 50) < 25) & (np.abs(y - 30) < 22)] = np.nan
    assert refusal_of(files.binary_ply(path, x, y, z)).code == "too_many_dropouts"


def test_an_ambiguous_unit_is_asked_for(path):
    x, y, z = patch()
    question = refusal_of(files.bare_grid(path, x, y, z / 25.4), spacing_mm=0.5)
    assert isinstance(question, NeedsAnswer)
    assert (question.setting, question.choices[:3]) == ("unit", ["mm", "cm", "in"])
    assert_is_the_wave(run(path, spacing_mm=0.5, unit="in"))


def test_an_inferred_unit_is_declared(path):
    outcome = run(files.grid_in_micrometres(path, *patch()), spacing_mm=0.5)
    assert outcome.inferred == {"unit": "um", "no_data": -9999, "row_spacing_mm": 0.5}
    assert {notice.code for notice in outcome.warnings} == {"unit_inferred", "no_data_inferred"}


def test_a_floor_that_is_truly_at_zero_is_not_missing(path):
    x, y = mesh()
    files.bare_grid(path, x, y, 1.0 * (np.abs(x % 20 - 10) > 2))
    assert run(path, spacing_mm=0.5, unit="mm").values["sa_mm"] == pytest.approx(0.32)


def test_zeros_amid_the_heights_are_missing_only_where_they_break_the_surface(path):
    x, y = mesh()
    z = np.nan_to_num(with_faults(wave(x), holes=0.05, noise_mm=0.003))
    assert_is_the_wave(run(files.bare_grid(path, x, y, z), spacing_mm=0.5), 0.015)
    egg_crate = wave(x - 0.25, 2) * wave(y - 0.25, 1)
    assert "no_data" not in run(files.bare_grid(path, x, y, egg_crate), spacing_mm=0.5).inferred


def test_a_levelled_core_with_zeros_around_it(path):
    x, y = mesh(length_mm=150, width_mm=150)
    z = with_faults(wave(x, 1.5, 10), noise_mm=0.003).round(2) * (np.hypot(x - 75, y - 75) < 75)
    outcome = run(files.bare_grid(path, x, y, z), spacing_mm=0.5)
    assert outcome.values["sq_mm"] == pytest.approx(wave_values()["sq_mm"], abs=0.005)


def test_a_round_core_with_blank_corners(path):
    x, y = mesh(0.25, length_mm=150, width_mm=150)
    z = np.where(np.hypot(x - 75, y - 75) < 75, 250 + wave(x, 1.5, 10), np.nan)
    assert_is_the_wave(run(files.grid_with_decimal_commas(path, x, y, z), spacing_mm=0.25), 0.02)


def test_depths_are_turned_over_when_told_and_queried_when_not(path):
    x, y = mesh()
    files.xyz(path, x, y, 30 + 1.0 * (np.abs(x % 20 - 10) < 2))
    assert "maybe_upside_down" in {notice.code for notice in run(path).warnings}
    assert run(path, z_direction="down").values["skewness"] == pytest.approx(-1.5)


def test_grey_levels_need_a_height_scale_and_72_dpi_is_no_spacing(path):
    levels = np.rint(20_000 + wave(mesh()[0]) / 0.002).astype("u2")
    tifffile.imwrite(path, levels, resolution=(72, 72), resolutionunit="inch")
    assert refusal_of(path).setting == "height_scale"
    assert refusal_of(path, height_scale=2, unit="um").setting == "spacing_mm"
    assert_is_the_wave(run(path, height_scale=2, unit="um", spacing_mm=0.5))


def test_a_colour_photo_is_refused_with_the_cause(path):
    tifffile.imwrite(path, np.zeros((40, 40, 3), "u1"), photometric="rgb")
    assert SPEC.recognise([InputFile.at(path)]).confidence < 0.5
    assert refusal_of(path).code == "colour_image"


@pytest.mark.parametrize(
    "write",
    [files.bare_grid, files.esri_grid, files.float_tiff, files.binary_ply, files.text_ply_mesh],
)
def test_a_truncated_file(path, write):
    content = write(path, *patch()).read_bytes()
    path.write_bytes(content[: len(content) * 3 // 5])
    assert refusal_of(path, spacing_mm=0.5).code == "truncated"


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"", "empty_file"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF\0\1" * 40, "not_a_scan"),
        (b"II*\0\x08", "truncated"),
        (b"ply\nformat ascii 1.0\nelement vertex", "truncated"),
        (b"ply\nformat ascii 1.0\nend_header\n", "not_a_scan"),
        (b"point,date,bpn\nA,2026-01-02,55\nB,2026-01-02,57\n", "not_a_scan"),
        (b"".join(b"%d,%d\n" % (at, at % 7) for at in range(500)), "not_a_scan"),
        (b"x,y,z\n" + b"".join(b"%d,0,%d\n" % (at, at % 3) for at in range(500)), "not_an_area"),
        (b"x,y,z\n1,2,3\n", "too_few_points"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_of_the_wrong_kind(path, content, code):
    path.write_bytes(content)
    assert refusal_of(path, unit="mm").code == code


@pytest.mark.parametrize(
    ("write", "module", "limit"),
    [
        (files.bare_grid, table, "MAX_GRID_POINTS"),
        (files.xyz, table, "MAX_CLOUD_POINTS"),
        (files.float_tiff, tiff, "MAX_GRID_POINTS"),
        (files.binary_ply, ply, "MAX_CLOUD_POINTS"),
    ],
)
def test_size_limits(path, monkeypatch, write, module, limit):
    monkeypatch.setattr(module, limit, 1000)
    assert refusal_of(write(path, *patch())).code == "scan_too_large"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "write", [files.grid_with_axes, files.xyz, files.integer_geotiff, files.binary_ply]
)
def test_damage_gives_a_refusal_or_finite_values(path, write):
    content = write(path, *patch(1.0)).read_bytes()
    rng = np.random.default_rng(5)
    for _ in range(12):
        damaged = np.frombuffer(content, "u1").copy()
        damaged[rng.integers(rng.choice([300, len(content)]), size=4)] = rng.integers(256, size=4)
        path.write_bytes(damaged.tobytes())
        SPEC.recognise([InputFile.at(path)])
        try:
            values = run(path).values
        except Refusal:
            continue
        assert np.isfinite(list(values.values())).all()


def test_progress_rises_to_one(path):
    shares = []
    SPEC.run([InputFile.at(files.xyz(path, *scattered()))], {}, shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1
