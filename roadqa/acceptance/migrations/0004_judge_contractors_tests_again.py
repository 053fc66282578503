from typing import Any

from django.db import migrations


def outdate(apps: Any, editor: Any) -> None:
    """A kept verdict may have counted a contractor's test that nobody approved."""
    apps.get_model("acceptance", "Lot").objects.using(editor.connection.alias).update(stamp="")


class Migration(migrations.Migration):
    dependencies = [("acceptance", "0003_nonconformances"), ("results", "0010_contractors_tests")]

    operations = [migrations.RunPython(outdate, outdate)]
