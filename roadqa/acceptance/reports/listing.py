from django.db.models import Exists, OuterRef, QuerySet

from roadqa.acceptance.models import Report, ReportItem
from roadqa.projects.models import Project
from roadqa.results.models import Analysis


def reports_of(project: Project) -> QuerySet[Report]:
    """`has_lost_results` is true where a result in it is now retracted or superseded."""
    items = ReportItem.objects.filter(report=OuterRef("pk"), analysis__isnull=False)
    lost = items.exclude(analysis__state=Analysis.State.CURRENT)
    related = project.reports.select_related("job", "amends").prefetch_related("amendments")
    return related.annotate(has_lost_results=Exists(lost))
