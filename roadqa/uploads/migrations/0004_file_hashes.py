from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("uploads", "0003_quotas_and_buckets")]

    operations = [
        migrations.CreateModel(
            name="FileHash",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField(unique=True)),
                ("sha256", models.CharField(max_length=64)),
            ],
        ),
    ]
