from typing import Any

from rest_framework import serializers as s

from roadqa.projects.models import Layer
from roadqa.projects.names import name_words
from roadqa.results.models import Submission
from roadqa.surveys.colours import layer_colours
from roadqa.surveys.models import SurveyLabels
from roadqa.surveys.runs.account import account_of
from roadqa.surveys.runs.changes import LACKS
from roadqa.surveys.runs.listing import STATES
from roadqa.surveys.runs.passes import Pass
from roadqa.ui.serializers import Number, Strict, id_field
from workers.layers.proposal import DOUBTS, Stretch

MOST_ROWS = 5000
DISTANCE = "Along the site's centreline."


class SurveyRowSerializer(s.Serializer):
    survey = s.IntegerField(source="submission.pk", help_text="The id of its submission.")
    name = s.CharField(source="submission.name")
    number = s.IntegerField(help_text="Of the pass. A run is cut wherever the robot turned round.")
    state = s.CharField(help_text=f"One of {', '.join(STATES)}.")
    test = s.IntegerField(source="test.pk", allow_null=True)
    site = s.IntegerField(source="test.site_id", allow_null=True)
    lane = s.IntegerField(source="test.lane_id", allow_null=True)
    surveyed_on = s.DateField(source="test.tested_on", allow_null=True)


class SurveyStepSerializer(s.Serializer):
    time_s = Number()
    start_s = Number()
    end_s = Number()
    direction = s.CharField(help_text="up or down, as the robot drove.")
    step_mm = Number(allow_null=True)
    confidence = Number()
    doubt = s.CharField(help_text="Why it may be no step. Empty for a sure one.")
    at_m = Number(allow_null=True, help_text=DISTANCE)
    longitude = Number(allow_null=True)
    latitude = Number(allow_null=True)


class SurveyExtentSerializer(Strict):
    from_m = Number(help_text=DISTANCE)
    to_m = Number()
    layer = id_field(allow_null=True, help_text="The layer on top. Null is the formation.")


class SurveyDoubtSerializer(s.Serializer):
    from_m = Number()
    to_m = Number()
    code = s.CharField(help_text=f"One of {', '.join(DOUBTS)}.")
    message = s.CharField()


class SurveyLayerSerializer(s.Serializer):
    id = s.IntegerField()
    name = s.CharField()
    thickness_mm = Number()
    colour = s.CharField()


class SurveyPassSerializer(s.Serializer):
    number = s.IntegerField()
    test = s.IntegerField()
    site = s.IntegerField(allow_null=True)
    lane = s.IntegerField(allow_null=True)
    surveyed_on = s.DateField(allow_null=True)
    lacks = s.CharField(help_text=f"What a proposal needs first: {', '.join(LACKS)}, or nothing.")
    notes = s.ListField(child=s.CharField())
    route = s.ListField(
        child=s.ListField(child=Number()), help_text="Longitude and latitude, where it has a track."
    )
    steps = SurveyStepSerializer(many=True)
    layers = SurveyLayerSerializer(many=True, help_text="The site's stack, from the bottom.")
    known = SurveyExtentSerializer(many=True, help_text="What else says was on top by that date.")
    proposed = SurveyExtentSerializer(many=True)
    doubts = SurveyDoubtSerializer(many=True)
    confirmed = SurveyExtentSerializer(many=True, allow_null=True)


class SurveyPlaceSerializer(Strict):
    lane = id_field()
    surveyed_on = s.DateField()
    start_station_m = Number(required=False, allow_null=True, help_text="In place of a track.")
    end_station_m = Number(required=False, allow_null=True, help_text="Furthest from the start.")


class SurveyConfirmingSerializer(Strict):
    extents = s.ListField(
        child=SurveyExtentSerializer(),
        required=False,
        max_length=MOST_ROWS,
        help_text="Left out, the proposal is confirmed as it stands.",
    )


class SurveySpanSerializer(Strict):
    start_s = Number()
    end_s = Number()
    direction = s.RegexField("^(up|down)$", error_messages={"invalid": "Say up or down."})


class SurveyLabelsSerializer(Strict):
    spans = s.ListField(child=SurveySpanSerializer(), max_length=MOST_ROWS)
    origin = s.CharField(read_only=True, help_text="person, column, or empty if it has none.")


class SurveyFileSerializer(Strict):
    upload = id_field()


def pass_data(run: Pass) -> dict[str, Any]:
    test, is_ready = run.test, not run.lacks
    kept, colours = run.confirmation, layer_colours(Layer.objects.filter(site__project=run.project))
    return {
        **{"number": run.number, "test": test.pk, "site": test.site_id, "lane": test.lane_id},
        **{"surveyed_on": test.tested_on, "lacks": run.lacks, "notes": run.notes},
        "route": run.route.fixes,
        "steps": run.steps,
        "layers": [
            vars(layer) | {"colour": colours[name_words(layer.name)]} for layer in run.layers
        ],
        "known": _extents(run, run.known) if is_ready else [],
        "proposed": _extents(run, run.proposal.extents) if is_ready else [],
        "doubts": run.proposal.doubts if is_ready else [],
        "confirmed": kept and list(kept.extents.values("from_m", "to_m", "layer")),
    }


def _extents(run: Pass, stretches: list[Stretch]) -> list[dict[str, Any]]:
    ids = {level: layer.pk for level, layer in enumerate(run.layers)}
    return [{"from_m": it.from_m, "to_m": it.to_m, "layer": ids.get(it.level)} for it in stretches]


def labels_data(submission: Submission) -> dict[str, Any]:
    drawn, account = (
        SurveyLabels.objects.filter(submission=submission).first(),
        account_of(submission),
    )
    spans = drawn.spans if drawn else account and account.labels
    names = ("start_s", "end_s", "direction")
    return {
        "spans": [dict(zip(names, span, strict=True)) for span in spans or []],
        "origin": "person" if drawn else "" if spans is None else "column",
    }
