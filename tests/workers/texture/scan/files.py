"""One surface, written as scanners and their software write it. Lengths come in as mm."""

import numpy as np
import tifffile


def _text(path, rows, separator=",", top="", number="%.4f", missing="nan"):
    body = "\n".join(separator.join(number % cell for cell in row) for row in rows)
    path.write_text(top + body.replace("nan", missing) + "\n", encoding="utf-8")
    return path


def _points(x, y, z, shuffled=False):
    points = np.column_stack([x.ravel(), y.ravel(), z.ravel()])
    points = points[np.isfinite(points[:, 2])]
    return np.random.default_rng(0).permutation(points) if shuffled else points


def _bordered(x, y, z):
    return np.column_stack([np.append(np.nan, y[:, 0]), np.vstack([x[0], z])])


def _steps(x, y):
    return x[0, 1] - x[0, 0], y[1, 0] - y[0, 0]


def bare_grid(path, x, y, z):
    return _text(path, z)


def grid_with_decimal_commas(path, x, y, z):
    _text(path, z, ";", "Texture scan\nOperator;Sample technician\n\n", missing="")
    path.write_text(path.read_text().replace(".", ","))
    return path


def grid_in_micrometres(path, x, y, z):
    return _text(path, 1000 * z, "\t", number="%.0f", missing="-9999")


def grid_with_zero_for_missing(path, x, y, z):
    return _text(path, z, " ", number="%10.4f", missing="0.0")


def numbered_grid(path, x, y, z):
    columns, rows = np.meshgrid(*map(np.arange, z.shape[::-1]))
    return _text(path, _bordered(columns, rows, z), missing="")


def grid_with_axes(path, x, y, z):
    return _text(path, _bordered(x, y[::-1], z[::-1]), missing="")


def grid_with_labelled_axes(path, x, y, z):
    top = "y/x (mm)\t" + "\t".join(f"{value:.4f}" for value in x[0]) + "\n"
    return _text(path, _bordered(x, y, z)[1:], "\t", top)


def grid_with_spaced_axes(path, x, y, z):
    top = "  " + " ".join(f"{value:.4f}" for value in x[0]) + "\n"
    return _text(path, _bordered(x, y, z)[1:], " ", top)


def grid_with_header_lines(path, x, y, z):
    dx, dy = _steps(x, y)
    return _text(path, z, ",", f"X spacing,{1000 * dx:g},µm\nY spacing: {dy:g} mm\nUnit,mm\n")


def grid_with_a_pair_of_steps(path, x, y, z):
    return _text(path, z, " ", "# Grid spacing: {:g} x {:g} mm\n".format(*_steps(x, y)))


def grid_with_a_blank_position_and_trailing_commas(path, x, y, z):
    rows = np.pad(_bordered(x, y, z), ((0, 0), (0, 1)), constant_values=np.nan)
    rows[0, 5] = np.nan
    return _text(path, rows, missing="")


def xyz_with_a_units_row(path, x, y, z):
    return _text(path, _points(x, y, z), ",", "x_mm,y_mm,z_mm\nmm,mm,mm\n")


def xyz_under_other_headings(path, x, y, z):
    return _text(path, _points(x, y, z), ";", "Länge;Breite;Höhe\n")


def gwyddion_grid(path, x, y, z):
    width, height = np.multiply(_steps(x, y), z.shape[::-1])
    top = f"# Channel: Z\n# Width: {width:g} mm\n# Height: {height:g} mm\n# Value units: m\n"
    return _text(path, z / 1000, "\t", top, "%.7e")


def esri_grid(path, x, y, z):
    dx, dy = _steps(x, y)
    top = f"ncols {z.shape[1]}\nnrows {len(z)}\nxllcorner 0\nyllcorner 0\n"
    top += f"cellsize {dx:g}\n" if dx == dy else f"dx {dx:g}\ndy {dy:g}\n"
    return _text(path, z, " ", top + "NODATA_value -1\n", missing="-1")


def xyz(path, x, y, z):
    return _text(path, _points(x, y, z), " ")


def xyz_by_column_in_metres(path, x, y, z):
    return _text(path, _points(x.T + 5e8, y.T + 6e9, z.T) / 1000, number="%.7f")


def xyz_shuffled_with_colour(path, x, y, z):
    points = _points(x, y, z, shuffled=True)
    colour = np.random.default_rng(1).integers(256, size=(len(points), 4))
    return _text(path, np.hstack([points, colour]), " ")


def xyz_numbered(path, x, y, z):
    points = _points(x, y, z)
    return _text(path, np.column_stack([np.arange(len(points)), points]))


def xyz_named_out_of_order(path, x, y, z):
    rows = _points(x, y, 1000 * z)[:, [2, 1, 0]]
    return _text(path, rows, ";", "Z [µm];Y [mm];X [mm]\n")


def xyz_with_heights_in_micrometres(path, x, y, z):
    return _text(path, _points(x, y, 1000 * z), "\t")


def float_tiff(path, x, y, z):
    per_cm = [10 / step for step in _steps(x, y)]
    tifffile.imwrite(path, z.astype("f4"), resolution=per_cm, resolutionunit=3, compression="lzw")
    return path


def imagej_tiff(path, x, y, z):
    per_um = [0.001 / step for step in _steps(x, y)]
    tifffile.imwrite(path, z.astype("f4"), imagej=True, resolution=per_um, metadata={"unit": "um"})
    return path


def integer_geotiff(path, x, y, z):
    levels = np.nan_to_num(np.rint((z - 240) / 0.0005), nan=7).astype("u2")
    metadata = (
        '<GDALMetadata><Item name="SCALE" sample="0" role="scale">0.0005</Item>'
        '<Item name="UNITTYPE" sample="0" role="unittype">mm</Item></GDALMetadata>'
    )
    scale = (*np.divide(_steps(x, y), 1000), 0)
    tags = [(33550, "d", 3, scale), (42112, "s", 0, metadata), (42113, "s", 0, "7")]
    tifffile.imwrite(path, levels, extratags=tags)
    return path


def _ply_header(encoding, count, properties, faces=0):
    lines = ["ply", f"format {encoding} 1.0", "comment a test", f"element vertex {count}"]
    lines += [f"property {name}" for name in properties]
    lines += [f"element face {faces}", "property list uchar int vertex_indices", "end_header\n"]
    return "\n".join(lines)


def text_ply_mesh(path, x, y, z):
    points = _points(x, y, z)
    _text(
        path, points, " ", _ply_header("ascii", len(points), ["float x", "float y", "float z"], 1)
    )
    path.write_text(path.read_text() + "3 0 1 2\n")
    return path


def binary_ply(path, x, y, z, order="<", encoding="binary_little_endian"):
    points = _points(x, y, z, shuffled=True)
    record = np.dtype([("red", "u1"), ("x", "f4"), ("y", "f4"), ("z", "f8")]).newbyteorder(order)
    records = np.rec.fromarrays([np.zeros(len(points)), *points.T], dtype=record)
    header = _ply_header(encoding, len(points), ["uchar red", "float x", "float y", "double z"])
    path.write_bytes(header.encode() + records.tobytes())
    return path


def big_endian_ply_in_metres(path, x, y, z):
    return binary_ply(path, x / 1000, y / 1000, z / 1000, ">", "binary_big_endian")


WITHOUT_SPACING = [
    bare_grid,
    grid_with_decimal_commas,
    grid_in_micrometres,
    grid_with_zero_for_missing,
    numbered_grid,
]
WITH_SPACING = [
    grid_with_axes,
    grid_with_labelled_axes,
    grid_with_spaced_axes,
    grid_with_header_lines,
    grid_with_a_pair_of_steps,
    grid_with_a_blank_position_and_trailing_commas,
    xyz_with_a_units_row,
    xyz_under_other_headings,
    gwyddion_grid,
    esri_grid,
    xyz,
    xyz_by_column_in_metres,
    xyz_shuffled_with_colour,
    xyz_numbered,
    xyz_named_out_of_order,
    xyz_with_heights_in_micrometres,
    float_tiff,
    imagej_tiff,
    integer_geotiff,
    text_ply_mesh,
    binary_ply,
    big_endian_ply_in_metres,
]
