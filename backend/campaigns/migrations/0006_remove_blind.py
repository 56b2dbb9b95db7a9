from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0005_sampled_questions")]

    operations = [migrations.RemoveField("query", "blind")]
