from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("surveys", "0003_robot_surveys")]

    operations = [
        migrations.AddField(
            model_name="sheet",
            name="meanings",
            field=models.JSONField(db_default={}, default=dict),
        ),
    ]
