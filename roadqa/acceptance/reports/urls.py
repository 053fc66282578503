from django.urls import include, path

from roadqa.acceptance.reports import api as views
from roadqa.acceptance.reports import pages as page

REPORTS = "projects/<int:project_id>/reports/"
ONE = "<int:report_id>/"

_pages = [
    path("", page.reports, name="reports"),
    path("new/<slug:kind>/", page.new, name="report-new"),
    path("letterhead/", page.letterhead, name="letterhead"),
    path(ONE, page.page, name="report"),
    path(f"{ONE}edit/", page.edit, name="report-edit"),
    path(f"{ONE}again/", page.again, name="report-again"),
    path(f"{ONE}issue/", page.issue, name="report-issue"),
    path(f"{ONE}amend/", page.amend, name="report-amend"),
    path(f"{ONE}discard/", page.discard, name="report-discard"),
]
_api = [
    path("", views.Reports.as_view(), name="api-reports"),
    path("letterhead/", views.OwnLetterhead.as_view(), name="api-letterhead"),
    path("letterhead/logo.png", views.Logo.as_view(), name="api-letterhead-logo"),
    path(ONE, views.OneReport.as_view(), name="api-report"),
    path(f"{ONE}issue/", views.Issue.as_view(), name="api-report-issue"),
    path(f"{ONE}pdf/", views.Pdf.as_view(), name="api-report-pdf"),
    path(f"{ONE}pages/<int:number>.png", views.PagePicture.as_view(), name="api-report-page"),
]
pages = [path(REPORTS, include(_pages))]
api = [path(REPORTS, include(_api))]
