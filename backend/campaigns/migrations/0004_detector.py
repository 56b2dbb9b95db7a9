from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("campaigns", "0003_saliency"),
    ]

    operations = [
        migrations.AddField(
            model_name="representative",
            name="detector",
            field=models.TextField(blank=True),
        ),
    ]
