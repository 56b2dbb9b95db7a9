import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("annotation", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="ClassExample",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("class_name", models.TextField()),
                ("jpeg_base64", models.TextField()),
                (
                    "crowd",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="examples",
                        to="annotation.crowd",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Wording",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "task",
                    models.CharField(
                        choices=[
                            ("oracle", "Oracle"),
                            ("should_know", "SHOULD-KNOW"),
                            ("really_knows", "REALLY-KNOWS"),
                        ],
                        max_length=12,
                    ),
                ),
                ("heading", models.CharField(blank=True, max_length=120)),
                ("instructions", models.TextField(blank=True)),
                (
                    "crowd",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="wordings",
                        to="annotation.crowd",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("crowd", "task"), name="one_wording_a_task")
                ],
            },
        ),
    ]
