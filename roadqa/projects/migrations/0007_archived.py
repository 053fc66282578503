from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("projects", "0006_review")]

    operations = [
        migrations.AddField(
            model_name="project",
            name="archived_at",
            field=models.DateTimeField(blank=True, editable=False, null=True),
        ),
    ]
