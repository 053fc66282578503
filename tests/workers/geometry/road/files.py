"""Small centreline files, written for the tests."""

import pytest

from workers.contract import InputFile
from workers.formats.roads import read_candidates
from workers.geometry.road.spec import SPEC
from workers.refusals import Refusal


def line(start, end, attributes=""):
    return f"<Line {attributes}><Start>{start}</Start><End>{end}</End></Line>"


def alignment(elements, name="A", attributes="", after=""):
    geometry = f"<CoordGeom>{elements}</CoordGeom>"
    return f'<Alignment name="{name}" {attributes}>{geometry}{after}</Alignment>'


def landxml(alignments, unit="meter", extra=""):
    return (
        '<LandXML xmlns="http://www.landxml.org/schema/LandXML-1.2">'
        f'<Units><Metric linearUnit="{unit}"/></Units>'
        f"<Alignments>{alignments}</Alignments>{extra}</LandXML>"
    )


def saved(folder, name, content):
    """Stored as uploads are, under a name that says nothing."""
    path = folder / f"{len(list(folder.iterdir())):08x}"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return InputFile(path, name)


def read_alignments(files):
    return [candidate.build() for candidate in read_candidates(files)]


def run(*files, **settings):
    return SPEC.run(files, settings)


def length_m(*files, **settings):
    return run(*files, **settings).values["length_m"]


def refusal(*files, **settings):
    with pytest.raises(Refusal) as caught:
        run(*files, **settings)
    return caught.value
