from typing import Any

from django.db import migrations
from django.utils import timezone


def withdraw(apps: Any, editor: Any) -> None:
    """These held a model against its own output. Their rows stay, and so do their results."""
    validations = apps.get_model("training", "Validation").objects.using(editor.connection.alias)
    circular = validations.filter(method="coating", correction__reference="confirmed")
    circular.filter(withdrawn_at=None).update(withdrawn_at=timezone.now())


class Migration(migrations.Migration):
    dependencies = [("coating", "0001_initial"), ("training", "0001_initial")]

    operations = [migrations.RunPython(withdraw, migrations.RunPython.noop)]
