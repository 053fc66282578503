"""Reports made through their real jobs."""

import io

from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from roadqa.acceptance.models import Report
from roadqa.acceptance.reports.drafting import draft_report, issue_report
from roadqa.acceptance.reports.files import content_of
from roadqa.projects.access import Access
from tests.fixtures.jobs import run_waiting_jobs
from tests.pdfs import text_of


def finished(report):
    run_waiting_jobs()
    report = Report.objects.get(pk=report.pk)
    assert report.job.state == "succeeded", report.job.problem
    return report


def drafted(project, user, kind="test", **about):
    return finished(draft_report(Access(user, project), kind, **about))


def issued(report, user):
    return finished(issue_report(Access(user, report.project), report))


def words_in(report):
    return text_of(content_of(report, report.sha256))


def logo_file(size=(60, 20), **options):
    stream = io.BytesIO()
    Image.new("RGB", size, "teal").save(stream, "JPEG", **options)
    return SimpleUploadedFile("logo.jpg", stream.getvalue())
