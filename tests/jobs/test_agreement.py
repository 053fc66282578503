from datetime import timedelta

import pytest
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from roadqa.jobs.agreement import join
from roadqa.jobs.models import Worker
from workers.refusals import Refusal

pytestmark = pytest.mark.skipif(
    connection.vendor != "postgresql", reason="Only PostgreSQL serves several machines"
)
BUCKET = "s3://key:secret@{host}.invalid/{bucket}"


@pytest.fixture(autouse=True)
def first_machine(db, settings):
    settings.STORAGE_URL = BUCKET.format(host="inside", bucket="roadqa")
    join(has_site=True)


@pytest.mark.parametrize("has_site", [True, False])
def test_another_secret_key_is_refused_until_it_is_accepted(settings, has_site):
    settings.SECRET_KEY = "another"
    with pytest.raises(Refusal, match="ROADQA_SECRET_KEY"):
        join(has_site=has_site)
    call_command("accept_secret_key")
    join(has_site=has_site)


def test_a_worker_needs_the_sites_bucket_by_whatever_address(settings):
    settings.STORAGE_URL = BUCKET.format(host="outside", bucket="roadqa")
    join(has_site=False)
    for other in ("", BUCKET.format(host="inside", bucket="other")):
        settings.STORAGE_URL = other
        with pytest.raises(Refusal, match="the others keep them in the bucket roadqa"):
            join(has_site=False)


def test_two_data_folders_are_told_apart(settings, tmp_path):
    settings.STORAGE_URL = ""
    join(has_site=True)
    join(has_site=False)
    settings.DATA_DIR = tmp_path
    with pytest.raises(Refusal, match="STORAGE_URL"):
        join(has_site=False)


def test_the_site_may_not_move_the_files_from_under_its_workers(settings):
    Worker.objects.create(name="far", queue="quick", lease_until=timezone.now() + timedelta(1))
    settings.STORAGE_URL = ""
    with pytest.raises(Refusal, match="stop all workers"):
        join(has_site=True)


def test_a_worker_that_would_drop_the_sites_mail_is_refused(settings):
    settings.EMAIL_ENABLED = True
    join(has_site=True)
    settings.EMAIL_ENABLED = False
    with pytest.raises(Refusal, match="EMAIL_URL"):
        join(has_site=False)
