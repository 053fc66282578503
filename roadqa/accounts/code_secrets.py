"""Authenticator apps' secrets and recovery seeds, encrypted under the installation's secret key.

Whoever reads only the database, or a dump of it, cannot then make codes.
"""

import base64
import os
from collections.abc import Sequence

from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.db import transaction
from django.utils.crypto import salted_hmac

from roadqa.environment import SECRET_KEY_FILE
from workers.refusals import Refusal

MARK = "fernet:"
FIELDS = ("secret", "seed")
OLD_KEY = "ROADQA_OLD_SECRET_KEY"


class Adapter(DefaultMFAAdapter):
    def encrypt(self, text: str) -> str:
        return MARK + _cipher([settings.SECRET_KEY]).encrypt(text.encode()).decode()

    def decrypt(self, encrypted_text: str) -> str:
        if (text := opened(encrypted_text, [settings.SECRET_KEY])) is None:
            raise Refusal(
                "other_secret_key",
                "No code can be checked, because the server's secret key has changed. Ask whoever "
                "runs it to run `roadqa accept_secret_key`, or to reset your two-step sign-in.",
            )
        return text


def opened(stored: str, keys: Sequence[str]) -> str | None:
    """None if no key fits. One from before they were encrypted is as it stands."""
    if not stored.startswith(MARK):
        return stored
    try:
        return _cipher(keys).decrypt(stored.removeprefix(MARK)).decode()
    except InvalidToken:
        return None


def encrypt_all() -> int:
    """Under the key in use. Gives the number of people whose secrets no known key opens."""
    locked_out = set()
    for pk, user_id, data in list(Authenticator.objects.values_list("pk", "user", "data")):
        stored = [data[name] for name in FIELDS if name in data]
        if not all(map(_is_current, stored)) and not _encrypt_again(pk):
            locked_out.add(user_id)
    return len(locked_out)


def known_keys() -> list[str]:
    """secret.key is an earlier key once the variable is set, and a backup's after a restore."""
    file = settings.DATA_DIR / SECRET_KEY_FILE
    in_folder = file.read_text().strip() if file.is_file() else ""
    return list(filter(None, (settings.SECRET_KEY, os.environ.get(OLD_KEY), in_folder)))


def _is_current(stored: str) -> bool:
    return stored.startswith(MARK) and opened(stored, [settings.SECRET_KEY]) is not None


@transaction.atomic
def _encrypt_again(pk: int) -> bool:
    for kept in Authenticator.objects.select_for_update().filter(pk=pk):
        for name in kept.data.keys() & FIELDS:
            if (text := opened(kept.data[name], known_keys())) is None:
                return False
            kept.data[name] = Adapter().encrypt(text)
        kept.save(update_fields=["data"])
    return True


def _cipher(keys: Sequence[str]) -> MultiFernet:
    digests = (salted_hmac("roadqa.code_secrets", "", key, algorithm="sha256") for key in keys)
    return MultiFernet([Fernet(base64.urlsafe_b64encode(each.digest())) for each in digests])
