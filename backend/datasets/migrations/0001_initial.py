import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Shard",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("file", models.CharField(max_length=200)),
            ],
        ),
        migrations.CreateModel(
            name="Dataset",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("token", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                (
                    "kind",
                    models.CharField(
                        blank=True,
                        choices=[("images", "Images"), ("texts", "Texts"), ("ids", "Ids")],
                        max_length=8,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("reading", "Reading"),
                            ("preparing", "Preparing"),
                            ("ready", "Ready"),
                        ],
                        default="reading",
                        max_length=10,
                    ),
                ),
                ("size", models.PositiveIntegerField(default=0, verbose_name="items")),
                ("classes", models.JSONField(default=list)),
                ("descriptions", models.JSONField(default=dict)),
                ("numbered_classes", models.JSONField(default=dict)),
                ("embedder", models.CharField(blank=True, max_length=500)),
                ("embeddings", models.CharField(blank=True, max_length=200)),
                ("groups", models.CharField(blank=True, max_length=200)),
                ("has_boxes", models.BooleanField(default=False)),
                ("skipped", models.JSONField(default=dict)),
                ("notices", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="imported")),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="datasets",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Classifier",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=500)),
                ("reference", models.CharField(blank=True, max_length=1000)),
                ("stored_folder", models.CharField(blank=True, max_length=200)),
                ("fingerprint", models.CharField(blank=True, max_length=64)),
                ("outputs", models.JSONField(default=list)),
                ("predicted", models.CharField(blank=True, max_length=200)),
                ("confidence", models.CharField(blank=True, max_length=200)),
                ("probabilities", models.CharField(blank=True, max_length=200)),
                ("has_heat_maps", models.BooleanField(default=False)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="classifiers",
                        to="datasets.dataset",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("key", models.TextField()),
                ("digest", models.CharField(max_length=32)),
                ("text", models.TextField(blank=True)),
                ("width", models.PositiveIntegerField(default=0)),
                ("height", models.PositiveIntegerField(default=0)),
                ("orientation", models.PositiveSmallIntegerField(default=1)),
                ("label", models.TextField(blank=True)),
                ("boxes", models.JSONField(null=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="datasets.dataset",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Computed",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("computation", models.CharField(max_length=32)),
                ("digest", models.CharField(max_length=32)),
                ("row", models.PositiveIntegerField(default=0)),
                ("value", models.JSONField(null=True)),
                (
                    "shard",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rows",
                        to="datasets.shard",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="dataset",
            constraint=models.UniqueConstraint(fields=("owner", "name"), name="one_dataset_a_name"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("label", ""), _negated=True),
                fields=["dataset", "position"],
                name="labelled_items",
            ),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(
                fields=("dataset", "position"), name="one_item_a_position"
            ),
        ),
        migrations.AddConstraint(
            model_name="computed",
            constraint=models.UniqueConstraint(
                fields=("computation", "digest"), name="computed_once"
            ),
        ),
    ]
