"""Any scan file, by its content."""

from workers.contract import InputFile, Progress, ignore_progress
from workers.formats.scans.ply import is_ply, read_ply
from workers.formats.scans.shapes import Scan
from workers.formats.scans.table import read_table_scan
from workers.formats.scans.tiff import is_tiff, read_tiff


def read_scan(file: InputFile, progress: Progress = ignore_progress) -> Scan:
    if is_tiff(file):
        return read_tiff(file)
    if is_ply(file):
        return read_ply(file)
    return read_table_scan(file, progress)
