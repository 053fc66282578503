from typing import Any

from django.db import migrations


def decrypt(apps: Any, editor: Any) -> None:
    from roadqa.accounts.code_secrets import FIELDS, known_keys, opened

    for kept in apps.get_model("mfa", "Authenticator").objects.using(editor.connection.alias):
        for name in kept.data.keys() & FIELDS:
            kept.data[name] = opened(kept.data[name], known_keys()) or kept.data[name]
        kept.save(update_fields=["data"])


class Migration(migrations.Migration):
    """The site encrypts them as it starts. A restore migrates before its key is the one in use."""

    dependencies = [
        ("accounts", "0005_signing_in_and_removal"),
        ("mfa", "0003_authenticator_type_uniq"),
    ]

    operations = [migrations.RunPython(migrations.RunPython.noop, decrypt)]
