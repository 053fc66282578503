from concurrent.futures import ThreadPoolExecutor


def test_uploads_that_start_together_cannot_pass_the_quota(live):
    live.django(
        "from roadqa.uploads.models import Quota",
        "Quota.objects.create(organisation=project.organisation, limit_bytes=3500)",
    )
    headers = {"Tus-Resumable": "1.0.0", "Upload-Length": "1000"}
    with ThreadPoolExecutor(12) as pool:
        answers = pool.map(lambda _: live.api.post("uploads/tus/", headers=headers), range(12))
    assert sorted(answer.status_code for answer in answers) == [201] * 3 + [507] * 9
