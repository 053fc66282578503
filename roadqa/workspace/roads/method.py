"""The `road` method as the app offers it: it lists a file's alignments, and makes sites."""

from dataclasses import replace
from pkgutil import resolve_name

from pydantic import Field

from roadqa.projects.placing import site_named
from roadqa.results.findings import Analysed
from roadqa.results.models import Submission
from roadqa.results.registry import Method
from workers.contract import Notice
from workers.geometry.road.spec import SPEC, RoadSettings

# By name, because it imports the readers, which the web process must not.
STORE = "roadqa.workspace.roads.storing:store"


class SiteSettings(RoadSettings):
    site: str | None = Field(
        default=None,
        max_length=200,
        title="Site",
        description="The site's name, if not the alignment's. A site that already has this name "
        "takes the alignment's geometry.",
    )
    keep_length: bool | None = Field(
        default=None,
        title="Keep the site's end chainage",
        description="For a line with no chainages of its own, given to a site of another length.",
    )


def _store(submission: Submission, analysed: Analysed) -> list[Notice]:

    return resolve_name(STORE)(submission, analysed)


def _new_site_named(submission: Submission) -> dict[str, str]:
    """A site that the sender named for a whole batch names a new site, and never replaces one."""
    name = submission.details.get("site", "")
    is_new = name and not site_named(name, submission.project.sites.all())
    return {"site": name} if is_new else {}


def _made_no_site(submission: Submission) -> bool:
    return not submission.project.sites.filter(file_fingerprint=submission.fingerprint).exists()


ROAD = Method(
    replace(
        SPEC,
        settings=SiteSettings,
        # A road's length is no measurement on the road.
        quantities=(),
        entry="workers.geometry.road.method:list_alignments",
    ),
    _store,
    project_settings=_new_site_named,
    summary_template="roads/submission_summary.html",
    left_nothing=_made_no_site,
)
