"""Each way in which a user's bytes are read, by one name."""

import json

from workers.coating.pooling import archive, images, sheet
from workers.coating.pooling.entries import Conventions
from workers.contract import InputFile, ignore_progress
from workers.formats import photos
from workers.formats.logos import plain_png
from workers.learning.training import load_model
from workers.methods import ALL_NAMES, spec_named

CONVENTIONS = Conventions({"boiling": ("Boiling", "pct")}, {"pct": "pct"}, {"pct": {}})
SETTINGS = {"lot": {"lower": 0.8}, "survey": {"wheelbase_m": 0.4, "tof_ahead_m": 0.15}}


def stored(folder, contents):
    """As uploads are kept: under names that say nothing."""
    files = [InputFile(folder / f"0a1b2c{n}", name) for n, name in enumerate(contents)]
    for file, content in zip(files, contents.values(), strict=True):
        file.path.unlink(missing_ok=True)
        file.path.write_bytes(content.encode() if isinstance(content, str) else content)
    return files


def read(reader, files):
    if reader not in ALL_NAMES:
        return OTHER_READERS[reader](files[0])
    outcome = spec_named(reader).run(files, SETTINGS.get(reader))
    return json.dumps([outcome.values, outcome.rows, outcome.inferred], allow_nan=False)


def _picture(file):
    json.dumps(photos.read_facts(file).when_and_where(), allow_nan=False)
    return photos.thumbnail_jpeg(file, 40)


def _pooled_archive(file):
    findings = archive.read_archive(file, CONVENTIONS, ignore_progress)
    with archive.archived_images(file) as images_of:
        return [images.stripped(images_of(record)) for record in findings.entries]


def _training_pair(file):
    from workers.learning.dataset import Dataset, Example, Manifest
    from workers.texture.photo.pairs import read_pairs

    example = Example(name="A", group="A", files={"pair": file.path.name})
    dataset = Dataset(file.path.parent, Manifest(method="photo", name="A", examples=[example]))
    return read_pairs(dataset, [example], ignore_progress)


OTHER_READERS = {
    "picture": _picture,
    "logo": lambda file: plain_png(file.path.read_bytes()),
    "pooled sheet": lambda file: sheet.read_sheet(file, CONVENTIONS, "Boiling").entries,
    "pooled archive": _pooled_archive,
    "model": lambda file: load_model(spec_named("coating").learner, file),
    "training pair": _training_pair,
}
