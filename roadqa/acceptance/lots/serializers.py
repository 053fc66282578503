"""Lots and verdicts as the API has them. Every value is metric."""

from rest_framework import serializers as s

from roadqa.acceptance.lots.draws import LARGEST_SEED, MOST_LOCATIONS
from roadqa.acceptance.models import Decision, Draw, Lot
from roadqa.projects.models import Lane, Mix, Site
from roadqa.surveys.api.serializers import Day, Own
from roadqa.ui.serializers import OPTIONAL, Number, Strict, id_field
from workers.statistics.lots.comparison import SIGNIFICANCE

OUTCOMES = "pass, fail or not_enough."


def _figure() -> s.FloatField:
    return s.FloatField(allow_null=True)


class LotSerializer(Strict, s.ModelSerializer):
    lane = Own(Lane, **OPTIONAL)
    mix = Own(Mix, **OPTIONAL)
    from_m = Number(help_text="Along the centreline.")
    to_m = Number()
    laid_on = Day(help_text="Earlier results do not count.", **OPTIONAL)
    chainage = s.CharField(read_only=True)
    standing = s.CharField(read_only=True, help_text=f"As decided, or else fresh: {OUTCOMES}")
    reason = s.CharField(read_only=True)
    outcome = s.CharField(read_only=True, help_text=f"As the results stand: {OUTCOMES}")

    class Meta:
        model = Lot
        read_only_fields = ("site", "decision", "flag")
        fields = (
            *("id", "name", "lane", "layer", "mix", "from_m", "to_m", "chainage", "laid_on"),
            *("standing", "reason", "outcome", *read_only_fields),
        )


class CutSerializer(Strict):
    site = Own(Site)
    from_m = Number(default=0.0, help_text="Along the centreline.")
    to_m = Number(required=False, help_text="The site's end by default.")
    length_m = Number(help_text="Of each lot. Without it there is one.", **OPTIONAL)
    lanes = s.ListField(
        child=Own(Lane), required=False, max_length=100, help_text="With none, lots span them all."
    )
    layer = s.CharField(max_length=100, required=False, allow_blank=True)
    mix = Own(Mix, **OPTIONAL)
    name = s.CharField(max_length=100, required=False, allow_blank=True)


class LotCheckSerializer(s.Serializer):
    name = s.CharField()
    required = s.CharField()  # type: ignore[assignment]
    found = s.CharField()
    outcome = s.CharField()


class LotStretchSerializer(s.Serializer):
    from_m = s.FloatField()
    to_m = s.FloatField()
    lane = s.CharField()


class LotValueSerializer(LotStretchSerializer):
    wheel_path = s.CharField()
    value = s.FloatField()
    test = s.IntegerField(source="test_id")
    state = s.CharField(help_text="within, close, doubtful or outside.")


class LotUseSerializer(s.Serializer):
    test = s.IntegerField(source="test_id")
    name = s.CharField()
    tested_on = s.CharField()
    method = s.CharField()
    basis = s.CharField()
    measurements = s.IntegerField()
    mean = s.FloatField()
    reason = s.CharField()
    why = s.CharField()


class LimitVerdictSerializer(s.Serializer):
    limit = s.IntegerField(source="limit.number")
    name = s.CharField(source="limit.name")
    outcome = s.CharField(help_text=OUTCOMES)
    sentence = s.CharField()
    n = s.IntegerField()
    places = s.IntegerField()
    mean, sd, least, greatest = _figure(), _figure(), _figure(), _figure()
    pwl_pct, valid_share_pct = _figure(), _figure()
    checks = LotCheckSerializer(many=True)
    values = LotValueSerializer(many=True)
    counted = LotUseSerializer(many=True)
    left_out = LotUseSerializer(many=True)
    untested = LotStretchSerializer(many=True)
    pointers = LotStretchSerializer(many=True, help_text="Where a reference test is needed.")
    measurement_ids = s.ListField(child=s.IntegerField())


class LotVerdictSerializer(s.Serializer):
    outcome = s.CharField(help_text=OUTCOMES)
    sentence = s.CharField()
    version = s.IntegerField(source="specification.version", allow_null=True)
    fingerprint = s.CharField()
    limits = LimitVerdictSerializer(many=True)


class LotDecisionSerializer(Strict, s.ModelSerializer):
    outcome = s.CharField(read_only=True)
    version = s.IntegerField(source="specification.version", read_only=True)
    seen = s.CharField(
        write_only=True, required=False, help_text="Refuse unless the fingerprint is still this."
    )

    class Meta:
        model = Decision
        read_only_fields = ("lot", "sentence", "fingerprint", "decided_by", "decided_at")
        fields = ("id", "outcome", "version", "remarks", "seen", *read_only_fields)


class LotDrawSerializer(Strict, s.ModelSerializer):
    count = s.IntegerField(write_only=True, min_value=1, max_value=MOST_LOCATIONS)
    seed = s.IntegerField(required=False, min_value=0, max_value=LARGEST_SEED)

    class Meta:
        model = Draw
        read_only_fields = ("locations", "drawn_by", "drawn_at")
        fields = ("id", "count", "seed", *read_only_fields)


class LotChoiceSerializer(Strict):
    lots = s.ListField(child=id_field(), max_length=20_000)


class VerificationQuerySerializer(s.Serializer):
    lot = s.ListField(
        child=id_field(),
        required=False,
        max_length=500,
        help_text="All of the project's by default.",
    )
    significance = Number(min_value=0.001, max_value=0.2, default=SIGNIFICANCE)


class LotSampleSerializer(s.Serializer):
    n = s.IntegerField()
    mean, sd = _figure(), _figure()


class LotComparisonSerializer(s.Serializer):
    f, f_p, t, t_p = _figure(), s.FloatField(), _figure(), s.FloatField()
    degrees_of_freedom = s.FloatField()
    variances_differ = s.BooleanField()
    means_differ = s.BooleanField()


class LotVerificationSerializer(s.Serializer):
    limit = s.IntegerField(source="limit.number")
    contractor = LotSampleSerializer()
    agency = LotSampleSerializer()
    comparison = LotComparisonSerializer(allow_null=True)
    sentence = s.CharField()
