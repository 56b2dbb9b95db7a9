import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("annotation", "0001_initial"),
        ("datasets", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Campaign",
            fields=[
                (
                    "crowd",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="campaign",
                        serialize=False,
                        to="annotation.crowd",
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("stored_plan", models.JSONField()),
                ("stored_vocabulary", models.JSONField(default=dict)),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("preparing", "Preparing"),
                            ("find", "Find"),
                            ("explain", "Explain"),
                            ("testing", "Testing"),
                            ("finished", "Finished"),
                        ],
                        default="preparing",
                        max_length=10,
                    ),
                ),
                ("find_ended", models.BooleanField(default=False)),
                ("explain_ended", models.BooleanField(default=False)),
                ("simulation", models.JSONField(null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="launched")),
                (
                    "classifier",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="campaigns",
                        to="datasets.classifier",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="campaigns",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "shared_with",
                    models.ManyToManyField(
                        blank=True, related_name="shared_campaigns", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Product",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("pool", "Pool"),
                            ("search", "Search"),
                            ("opinions", "Opinions"),
                            ("truth", "Truth"),
                            ("inherited", "Inherited"),
                            ("partitions", "Partitions"),
                            ("measurements", "Measurements"),
                            ("results", "Results"),
                        ],
                        max_length=12,
                    ),
                ),
                ("files", models.JSONField(default=dict)),
                ("earlier_files", models.JSONField(default=dict)),
                ("value", models.JSONField(null=True)),
                ("source", models.CharField(blank=True, max_length=32)),
                ("made_at", models.DateTimeField(auto_now=True)),
                (
                    "campaign",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="products",
                        to="campaigns.campaign",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("campaign", "kind"), name="one_of_a_kind")
                ],
            },
        ),
        migrations.CreateModel(
            name="Query",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("drawn_by", models.CharField(max_length=6)),
                ("blind", models.BooleanField()),
                (
                    "campaign",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="queries",
                        to="campaigns.campaign",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("campaign", "position"), name="asked_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Representative",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("graph", models.JSONField(null=True)),
                ("heat_map", models.CharField(blank=True, max_length=200)),
                ("shown_class", models.TextField(blank=True)),
                (
                    "campaign",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="representatives",
                        to="campaigns.campaign",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("campaign", "position"), name="chosen_once")
                ],
            },
        ),
    ]
