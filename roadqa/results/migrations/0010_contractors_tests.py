from typing import Any

from django.db import migrations, models
from django.db.models import Exists, F, OuterRef, Q


def mark_earlier(apps: Any, editor: Any) -> None:
    """Someone who has been removed is no member any more, but their tests name their firm."""
    tests = apps.get_model("results", "Test").objects.using(editor.connection.alias)
    memberships = apps.get_model("accounts", "Membership").objects
    builds = Exists(
        memberships.filter(user=OuterRef("created_by"), organisation__kind="contractor")
    )
    others = tests.exclude(organisation=None).exclude(organisation=F("project__organisation"))
    others.filter(Q(organisation__kind="contractor") | builds).update(by_contractor=True)


class Migration(migrations.Migration):
    dependencies = [("results", "0009_point_indexes")]

    operations = [
        migrations.AddField(
            model_name="test",
            name="by_contractor",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.RunPython(mark_earlier, migrations.RunPython.noop),
    ]
