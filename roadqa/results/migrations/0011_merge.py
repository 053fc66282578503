from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("results", "0010_contractors_tests"), ("results", "0010_redraws")]
