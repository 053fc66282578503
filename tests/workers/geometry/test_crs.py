import pytest

from workers.geometry.crs import parse_crs, search_crs, tidy_crs
from workers.refusals import NeedsAnswer


@pytest.mark.parametrize(
    "text",
    [
        "27700",
        " epsg: 27700",
        "urn:ogc:def:crs:EPSG::27700",
        "urn:ogc:def:crs:EPSG:6.6:27700",
        "http://www.opengis.net/def/crs/EPSG/0/27700",
        "osgb36 / british national grid",
        "EPSG:7405",
    ],
)
def test_reads_a_system_however_it_is_written(text):
    assert tidy_crs(text) == "EPSG:27700"


@pytest.mark.parametrize(
    "text", ["", "utm", "EPSG:999999", "5701", "4978", "+init=grid", "X[", "\0"]
)
def test_never_settles_for_a_near_match(text):
    with pytest.raises(NeedsAnswer) as refusal:
        parse_crs(text)
    assert (refusal.value.code, refusal.value.setting) == ("unknown_crs", "crs")


def test_searches_by_code_name_and_place():
    assert search_crs("EPSG:2193")[0][0] == "EPSG:2193"
    assert search_crs("british national")[0][0] == "EPSG:27700"
    assert "EPSG:3875" in dict(search_crs("finland gk21"))
    assert search_crs(" ") == []
