import datetime

import pytest
from django.template import Context, Template
from django.utils import timezone
from django.utils.safestring import mark_safe

from roadqa.projects.models import Site


def renderer(inside):
    page = Template("{% load kept %}{% kept it=value %}" + inside + "{% endkept %}")
    return lambda value: page.render(Context({"value": value, "secret": "hidden"}))


def test_it_follows_its_values_and_sees_nothing_else():
    render = renderer("{{ it }}{{ secret }}")
    values = ["a", "b", "a", 1, 1.0, mark_safe("<b>"), "<b>"]
    assert list(map(render, values)) == ["a", "b", "a", "1", "1.0", "<b>", "&lt;b&gt;"]


def test_a_time_is_shown_in_each_readers_zone():
    render = renderer('{{ it|date:"H:i" }}')
    noon = datetime.datetime(2026, 1, 1, 12, tzinfo=datetime.UTC)
    assert render(noon) == "12:00"
    with timezone.override("Asia/Tokyo"):
        assert render(noon) == "21:00"


def test_a_row_of_a_table_is_refused():
    with pytest.raises(TypeError, match="its fields"):
        renderer("{{ it }}")([Site(pk=1, name="Main line")])
