from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("interlab", "0002_rounds")]

    operations = [
        migrations.AddField(
            model_name="participant",
            name="secret_digest",
            field=models.CharField(blank=True, max_length=64),
        ),
    ]
