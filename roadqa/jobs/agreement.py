"""Catching a machine that is set up unlike the others, before it does harm."""

import logging

from django.conf import settings
from django.db import connection, transaction
from django.utils.crypto import salted_hmac

from roadqa.accounts.code_secrets import OLD_KEY, encrypt_all
from roadqa.environment import secret_key
from roadqa.jobs.models import Agreement, Worker
from roadqa.storage.address import address_of
from workers.refusals import Refusal

logger = logging.getLogger(__name__)

KEY, FILES, MAIL = "secret key", "files", "mail links"
OTHER_KEY = (
    "This machine's secret key is not the one that this installation uses, so sign-ins and links "
    "would work on some machines only. Set ROADQA_SECRET_KEY to the same value on each: the first "
    "machine's is in that variable, or in secret.key in its data folder. To change the key on "
    "purpose, which signs everyone out, run `roadqa accept_secret_key` with the new one."
)
OTHER_FILES = (
    "This machine keeps files in {own}, but the others keep them in {theirs}. Give every machine "
    "the same STORAGE_URL. If the files have moved, stop all workers and start the site first."
)
OTHER_MAIL = (
    "The site sends mail with links to {theirs}, and workers send some of it. Give this worker "
    "the same EMAIL_URL and ROADQA_URL as the site."
)


def join(*, has_site: bool, needs_no_others: bool = False) -> None:
    """The first machine sets each value. SQLite is in the data folder, which settles them all."""
    if connection.vendor == "postgresql":
        _agree(has_site, needs_no_others)
    if has_site and (locked_out := encrypt_all()):
        logger.error(_locked_out(locked_out))


def _agree(has_site: bool, needs_no_others: bool) -> None:
    if _agreed(KEY, _key_digest()) != _key_digest():
        raise Refusal("other_secret_key", OTHER_KEY)
    if has_site:
        _set(MAIL, _mail_links())
    if has_site and (needs_no_others or not Worker.objects.alive().exists()):
        _set(FILES, _place_of_files())
    if (theirs := _agreed(FILES, _place_of_files())) != _place_of_files():
        raise Refusal("other_files", OTHER_FILES.format(own=_place_of_files(), theirs=theirs))
    if (theirs := _agreed(MAIL, _mail_links())) not in ("", _mail_links()):
        raise Refusal("other_mail", OTHER_MAIL.format(theirs=theirs))


@transaction.atomic
def accept_secret_key(is_old_key_lost: bool = False) -> None:
    if (locked_out := encrypt_all()) and not is_old_key_lost:
        raise Refusal("old_key_needed", f"Nothing was changed. {_locked_out(locked_out)}")
    _set(KEY, _key_digest())


def _locked_out(count: int) -> str:
    return (
        f"People whose two-step sign-in is encrypted under another secret key: {count}. Put that "
        f"key in {OLD_KEY}, and run `roadqa accept_secret_key`. If it is lost, add "
        "--old-key-is-lost, and run `roadqa reset_two_step EMAIL` for each of them."
    )


def _agreed(name: str, own: str) -> str:
    return Agreement.objects.get_or_create(name=name, defaults={"value": own})[0].value


def _set(name: str, value: str) -> None:
    Agreement.objects.update_or_create(name=name, defaults={"value": value})


def _key_digest() -> str:
    return salted_hmac("roadqa.agreement", KEY, algorithm="sha256").hexdigest()


def _mail_links() -> str:
    return settings.PUBLIC_URL if settings.EMAIL_ENABLED else ""


def _place_of_files() -> str:
    """Machines may reach one bucket by different addresses, and one folder by different paths."""
    if settings.STORAGE_URL:
        address = address_of(settings.STORAGE_URL)
        return f"the bucket {address.bucket}/{address.prefix}".rstrip("/")
    return f"the data folder marked {secret_key(settings.DATA_DIR / 'folder.mark')[:8]}"
