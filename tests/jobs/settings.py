"""For a real server whose workers also know the tests' handlers."""

from roadqa.settings import *  # noqa: F403
from roadqa.settings import INSTALLED_APPS, JOB_DEADLINES_S

INSTALLED_APPS = [*INSTALLED_APPS, "tests.jobs.apps.Handlers"]
JOB_DEADLINES_S = {**JOB_DEADLINES_S, "training": 0.6}
