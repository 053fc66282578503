from roadqa.results.models import Submission
from roadqa.results.submissions_api.serializers import SubmissionSerializer
from tests.fixtures.results import sine_profile


def test_a_job_that_has_just_succeeded_is_shown_with_its_result(send):
    read_before = Submission.objects.get(pk=send("run.csv", sine_profile(2)).pk)
    read_before.result = None
    shown = SubmissionSerializer(read_before).data
    assert shown["state"] == "succeeded"
    assert "mpd_mm" in shown["result"]["values"]
