from importlib import import_module

import pytest
from allauth.mfa.models import Authenticator
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import connection

from roadqa.accounts.code_secrets import encrypt_all
from roadqa.accounts.second_factor import spend_code
from tests.accounts.doors import APP_SECRET, answer, by_password, code_of, whom, with_an_app

NEW_KEY = "another key " * 5


def stored():
    rows = Authenticator.objects.order_by("pk").values_list("data", flat=True)
    return [data.get("secret") or data["seed"] for data in rows]


def test_secrets_from_before_are_encrypted_and_work_as_they_did(manager):
    codes = with_an_app(manager)
    assert APP_SECRET not in str(stored())
    step = import_module("roadqa.accounts.migrations.0006_encrypted_code_secrets")
    step.decrypt(apps, connection.schema_editor())
    secret, seed = stored()
    assert secret == APP_SECRET
    assert spend_code(manager, codes[0])

    assert encrypt_all() == 0
    assert secret not in str(stored())
    assert seed not in str(stored())
    assert [spend_code(manager, it) for it in (code_of(), codes[0], codes[1])] == [
        True,
        False,
        True,
    ]


def test_they_outlast_a_change_of_key(manager, settings, monkeypatch):
    settings.SECRET_KEY = old_key = "the first key " * 5
    codes = with_an_app(manager)
    settings.SECRET_KEY = NEW_KEY
    page = answer(by_password(manager.email), code=code_of())
    assert "secret key has changed" in page.text
    assert whom(page) is None
    with pytest.raises(CommandError, match="another secret key: 1"):
        call_command("accept_secret_key")

    monkeypatch.setenv("ROADQA_OLD_SECRET_KEY", old_key)
    call_command("accept_secret_key")
    monkeypatch.delenv("ROADQA_OLD_SECRET_KEY")
    assert whom(answer(page, code=code_of())) == manager.email
    assert spend_code(manager, codes[0])


def test_the_key_that_a_restore_leaves_in_the_folder_opens_them(manager, settings, tmp_path):
    with_an_app(manager)
    (tmp_path / "secret.key").write_text(f"{settings.SECRET_KEY}\n")
    settings.DATA_DIR, settings.SECRET_KEY = tmp_path, NEW_KEY
    assert encrypt_all() == 0
    assert spend_code(manager, code_of())
