"""What the read endpoints answer, for the OpenAPI schema. Every number is metric.

The filter that they share is in `selection`, and a tile's properties are in `tiles.features`.
"""

from typing import Any

from rest_framework import serializers as s


def _numbers(**options: Any) -> s.ListField:
    return s.ListField(child=s.FloatField(), **options)


def _words(**options: Any) -> s.ListField:
    return s.ListField(child=s.CharField(), **options)


class Display(s.Serializer):
    unit = s.CharField()
    factor = s.FloatField(help_text="Multiply a metric value by this.")
    decimals = s.IntegerField()


class Conversion(s.Serializer):
    method = s.CharField()
    note = s.CharField()


class LayerClass(s.Serializer):
    id = s.IntegerField()
    name = s.CharField()
    colour = s.CharField()


class Layer(s.Serializer):
    key = s.CharField()
    label = s.CharField()  # type: ignore[assignment]
    short_label = s.CharField()
    unit = s.CharField()
    family = s.CharField(allow_blank=True, help_text="Empty for an organisation's own quantity.")
    version = s.CharField(help_text="Changes with the layer, but for the `changes` that name it.")
    display = Display()
    derived = s.BooleanField(help_text="Worked out on request; its values have `low` and `high`.")
    methods = _words()
    line_methods = _words(help_text="The methods that gave values over lengths of road.")
    bases = _words()
    sites = s.ListField(child=s.IntegerField(), help_text="The sites that it has values on.")
    count = s.IntegerField()
    unplaced = s.IntegerField(help_text="With neither coordinates nor a distance along a site.")
    unmapped = s.IntegerField(help_text="With no coordinates, so not in the tiles.")
    min = s.FloatField()
    max = s.FloatField()
    range = _numbers(help_text="For a colour scale: about the 2nd and 98th percentiles.")
    notes = Conversion(many=True)
    classes = LayerClass(many=True, help_text="Where values are ids of classes: those that occur.")


class LayerMethod(s.Serializer):
    key = s.CharField()
    label = s.CharField()  # type: ignore[assignment]


class LayerMix(s.Serializer):
    id = s.IntegerField()
    name = s.CharField()


class LayerLane(LayerMix):
    site = s.IntegerField()
    side = s.CharField()


class LayerSite(LayerMix):
    count = s.IntegerField()
    from_m = s.FloatField(help_text="Where its values begin.")
    to_m = s.FloatField()


class LayerChange(s.Serializer):
    mark = s.CharField(help_text="No other change has it.")
    quantities = _words()
    site = s.IntegerField(allow_null=True, help_text="Null if it is on several sites, or on none.")
    from_m = s.FloatField(allow_null=True)
    to_m = s.FloatField(allow_null=True)
    box = _numbers(allow_null=True, help_text="West, south, east, north. Null if not on the map.")


class Layers(s.Serializer):
    quantities = Layer(many=True)
    changes = LayerChange(many=True, help_text="The latest to stored values, oldest first.")
    methods = LayerMethod(many=True)
    sites = LayerSite(many=True)
    lanes = LayerLane(many=True)
    wheel_paths = _words()
    mixes = LayerMix(many=True)
    date_from = s.DateField(allow_null=True)
    date_to = s.DateField(allow_null=True)
    bounds = _numbers(allow_null=True, help_text="West, south, east, north.")


class StripSeries(s.Serializer):
    """The lists are of one length, in order of distance."""

    quantity = s.CharField()
    method = s.CharField()
    basis = s.CharField()
    lane = s.IntegerField(allow_null=True)
    wheel_path = s.CharField(allow_blank=True)
    points = s.BooleanField(help_text="Values at spots, as against values over lengths.")
    from_m = _numbers()
    to_m = _numbers()
    mean = _numbers()
    min = _numbers()
    max = _numbers()
    count = s.ListField(child=s.IntegerField())
    test = s.ListField(child=s.IntegerField(allow_null=True), help_text="Null for several tests.")
    low = _numbers(required=False, help_text="Of a derived quantity's interval; else empty.")
    high = _numbers(required=False)


class Strip(s.Serializer):
    site = s.IntegerField()
    from_m = s.FloatField()
    to_m = s.FloatField()
    bin_m = s.FloatField(help_text="Measurements shorter than this are merged.")
    series = StripSeries(many=True)


class MeasurementRow(s.Serializer):
    id = s.IntegerField(help_text="A derived value has the negative of its base's.")
    quantity = s.CharField()
    value = s.FloatField()
    unit = s.CharField()
    uncertainty = s.FloatField(allow_null=True)
    low = s.FloatField(allow_null=True, help_text="Of a derived quantity's interval.")
    high = s.FloatField(allow_null=True)
    basis = s.CharField()
    method = s.CharField()
    conversion = s.CharField(allow_null=True)
    test = s.IntegerField(allow_null=True, help_text="Null only for the layer on top.")
    test_name = s.CharField(allow_null=True)
    date = s.DateField(allow_null=True)
    mix = s.IntegerField(allow_null=True)
    mix_name = s.CharField(allow_null=True)
    site = s.IntegerField(allow_null=True)
    site_name = s.CharField(allow_null=True)
    from_station = s.CharField(allow_null=True, help_text="As written in the project's units.")
    to_station = s.CharField(allow_null=True)
    from_station_m = s.FloatField(allow_null=True)
    to_station_m = s.FloatField(allow_null=True)
    from_m = s.FloatField(allow_null=True, help_text="Along the centreline from its start.")
    to_m = s.FloatField(allow_null=True)
    lane = s.IntegerField(allow_null=True)
    lane_name = s.CharField(allow_null=True)
    wheel_path = s.CharField(allow_blank=True)
    offset_m = s.FloatField(allow_null=True)
    lon = s.FloatField(allow_null=True)
    lat = s.FloatField(allow_null=True)
    class_name = s.CharField(allow_null=True, help_text="Where `value` is the id of a class.")


class MeasurementPage(s.Serializer):
    count = s.IntegerField()
    next = s.URLField(allow_null=True)
    previous = s.URLField(allow_null=True)
    results = MeasurementRow(many=True)
