from typing import Any

from rest_framework import serializers as api

from roadqa.drives.models import Label, SurfaceClass
from roadqa.drives.validating import MOST_TOLERANCE_PCT, USUAL_TOLERANCE_PCT
from roadqa.ui.serializers import Number, id_field
from workers.contract import Basis


def _number(help_text: str | None = None) -> api.FloatField:
    return api.FloatField(allow_null=True, help_text=help_text)


def _id(help_text: str | None = None) -> api.IntegerField:
    return api.IntegerField(allow_null=True, help_text=help_text)


class SurfaceClassSerializer(api.ModelSerializer[SurfaceClass]):
    friction_basis = api.SerializerMethodField()

    class Meta:
        model = SurfaceClass
        fields = ["id", "name", "colour", "friction_low", "friction_high", "friction_basis"]
        extra_kwargs = {"colour": {"required": False}}

    def get_friction_basis(self, surface: SurfaceClass) -> str:
        return Basis.INDICATIVE.value


class DriveLabelSerializer(api.ModelSerializer[Label]):
    class Meta:
        model = Label
        fields = read_only_fields = ["start_s", "end_s", "surface", "is_from_mix"]


class DriveLabellingSerializer(api.Serializer[Any]):
    surface = id_field(allow_null=True, help_text="A class's id, or null to take labels away.")
    section = id_field(required=False)
    group = id_field(required=False)
    start_s = api.FloatField(required=False, help_text="From the start of the recording.")
    end_s = api.FloatField(required=False)


class DriveSectionSerializer(api.Serializer[Any]):
    section = api.IntegerField()
    group = api.IntegerField(help_text="Sections of one group sound alike.")
    start_s = api.FloatField()
    end_s = api.FloatField()
    corrected = _number("The CPX-style level, in the drive's quantity. Null if flagged.")
    surface = _id("The model's class, 0 for unknown, or null with no model.")


class DriveSegmentSerializer(DriveSectionSerializer):
    flags = api.ListField(child=api.CharField())
    start_m = _number("Driven from the start.")
    end_m = _number()
    start_lon = _number()
    start_lat = _number()
    end_lon = _number()
    end_lat = _number()
    speed_kmh = _number()
    laeq = _number("As driven.")
    tyre = api.CharField(allow_null=True)
    confidence = _number()
    unknown_reason = api.CharField(allow_null=True)
    test = _id("Its leg.")
    site = _id()
    lane = _id()
    direction = api.CharField()
    from_m = _number("Along the site's centreline.")
    to_m = _number()
    chainage = api.CharField()


class DriveRowSerializer(api.Serializer[Any]):
    id = api.IntegerField(help_text="Also its submission's.")
    name = api.CharField()
    state = api.CharField()
    date = api.DateField(allow_null=True)
    sites = api.ListField(child=api.CharField())
    rig = api.CharField()
    quantity = api.CharField(help_text="cpx_db, or cpx_dbfs if it is not calibrated.")
    unit = api.CharField()
    level = _number()
    values = api.DictField(child=api.FloatField())
    labelled_s = api.FloatField()


class DriveSerializer(DriveRowSerializer):
    surface_basis = api.CharField(help_text="Blank with no model.")
    segments = DriveSegmentSerializer(many=True)
    sections = DriveSectionSerializer(many=True)
    labels = DriveLabelSerializer(many=True)
    flag_meanings = api.DictField(child=api.CharField())
    unknown_reasons = api.DictField(child=api.CharField())


class DriveTrackSerializer(api.Serializer[Any]):
    upload = id_field()


class CalibrationSerializer(DriveTrackSerializer):
    rig = id_field()
    level_db = Number(min_value=60, max_value=160, help_text="Usually 94 or 114.")


class CalibrationJobSerializer(api.Serializer[Any]):
    job = api.IntegerField()


class DriveDifferenceSerializer(api.Serializer[Any]):
    length_m = api.FloatField()
    mean_db = api.FloatField()
    sd_db = _number()
    correlation = _number()
    agrees = api.BooleanField()


class ComparedLegSerializer(api.Serializer[Any]):
    test = api.IntegerField()
    drive = api.IntegerField()
    name = api.CharField()
    date = api.DateField(allow_null=True)
    lane = api.CharField()
    instrument = api.CharField()
    levels_db = api.ListField(child=_number())
    difference = DriveDifferenceSerializer(allow_null=True, help_text="This leg less the first.")


class DriveComparisonSerializer(api.Serializer[Any]):
    quantity = api.CharField()
    distances_m = api.ListField(child=api.FloatField(), help_text="The middle of each 20 m.")
    stations_m = api.ListField(child=api.FloatField())
    repeatability_db = _number()
    legs = ComparedLegSerializer(many=True)


class SurfaceCountSerializer(api.Serializer[Any]):
    labelled = api.IntegerField()
    given = api.IntegerField(help_text="0 is unknown.")
    segments = api.IntegerField()


class SurfaceAgreementSerializer(api.Serializer[Any]):
    version = _id("The number of the model in use.")
    drives = api.ListField(child=api.IntegerField())
    left_out = api.DictField(child=api.CharField(), help_text="Drive id to the reason.")
    wrong_pct = _number("Unknown counts as wrong.")
    counts = SurfaceCountSerializer(many=True)
    is_validated = api.BooleanField()


class SurfaceToleranceSerializer(api.Serializer[Any]):
    tolerance_pct = api.FloatField(
        min_value=0, max_value=MOST_TOLERANCE_PCT, default=USUAL_TOLERANCE_PCT
    )
